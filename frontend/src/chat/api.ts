/** A function is asked before every request, so that it can give a fresh one. */
export type Token = string | (() => string | Promise<string>);

export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;
  readonly code: string;

  /** The code and the message are empty unless the answer was Sluice's own. */
  constructor(status: number, code = "", message = "") {
    super(message);
    this.status = status;
    this.code = code;
  }

  get isTransient() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** The server takes no such attachment. */
export class FileRefused extends ApiError {
  readonly file: string;

  constructor({ status, code, message }: ApiError, file: string) {
    super(status, code, message);
    this.file = file;
  }
}

export type RequestOptions = { body?: Blob | object; key?: string; stream?: boolean; signal?: AbortSignal };

/** Authenticated requests to `/api/v1`. Every failure is an ApiError. */
export class Api {
  readonly #server: string;
  readonly #token: () => Promise<string | undefined>;

  constructor(server: string, token: () => Promise<string | undefined>) {
    this.#server = server;
    this.#token = token;
  }

  async call(method: string, path: string, { body, key, stream, signal }: RequestOptions = {}) {
    const bearer = key ?? (await this.#token());
    const headers = new Headers(bearer ? { Authorization: `Bearer ${bearer}` } : {});
    if (body)
      headers.set("Content-Type", body instanceof Blob ? body.type || "application/octet-stream" : "application/json");
    if (stream) headers.set("Accept", "text/event-stream, application/json");
    const response = await fetch(`${this.#server}/api/v1/${path}`, {
      method,
      headers,
      signal,
      credentials: "omit",
      body: body instanceof Blob ? body : body && JSON.stringify(body),
    }).catch(() => {
      // A browser tells no more than this when the site is not among the chat's origins.
      throw new ApiError(0);
    });
    if (response.ok) return response;
    const problem: { code?: string; detail?: string } = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.code, problem.detail);
  }

  async json<T>(method: string, path: string, request?: RequestOptions): Promise<T> {
    return (await this.call(method, path, request)).json();
  }
}
