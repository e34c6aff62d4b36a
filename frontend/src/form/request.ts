/** Gives nothing if no answer came. With a body, it is a POST. */
export async function fetchPage(address: string, token = "", body?: FormData) {
  try {
    const response = await fetch(address, {
      method: body ? "POST" : "GET",
      headers: { "X-Requested-With": "fetch", ...(token && { Authorization: `Bearer ${token}` }) },
      body,
    });
    return { status: response.status, page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } catch {
    return undefined;
  }
}
