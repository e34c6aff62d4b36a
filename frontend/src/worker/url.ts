// The WHATWG URL classes for bindings and code, which GraalJS lacks.
import URL from "core-js-pure/stable/url";
import URLSearchParams from "core-js-pure/stable/url-search-params";

// As a URL does, it becomes its text in a result, and not an empty object.
Object.defineProperty(URLSearchParams.prototype, "toJSON", { value: URLSearchParams.prototype.toString });
Object.assign(globalThis, { URL, URLSearchParams });

// The library's own state, which no binding may reach.
Reflect.deleteProperty(globalThis, "__core-js_shared__");
