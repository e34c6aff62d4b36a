/** Gives the process a new, empty `localStorage`, and returns what is in it. */
export function fakeLocalStorage() {
  const items = new Map<string, string>();
  const value = {
    getItem: (key: string) => items.get(key) ?? null,
    setItem: (key: string, text: string) => void items.set(key, text),
  };
  Object.defineProperty(globalThis, "localStorage", { value, configurable: true });
  return items;
}
