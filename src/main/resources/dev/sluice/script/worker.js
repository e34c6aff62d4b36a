// Runs inside a worker. Given the three functions that Java offers, it returns the function that runs one job.
(fetchItems, calculate, callJava, freezeBuiltIns) => {
  const { parse, stringify, rawJSON } = JSON;

  // A Number can't hold every digit of a long decimal, so $decimal asks here for the text that it came from.
  let exactTexts = new Map();

  const keepDigits = (_key, value, { source }) => {
    if (typeof value !== "number" || source.length < 16) return value;
    if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
    // Two decimals that share a Number can't be told apart, and then neither is claimed to be exact.
    exactTexts.set(value, exactTexts.has(value) && exactTexts.get(value) !== source ? String(value) : source);
    return value;
  };
  const read = (json) => (/[\d.]{16}/.test(json) ? parse(json, keepDigits) : parse(json));

  const textOf = (value) => exactTexts.get(value) ?? String(value).trim();
  const calculated = (operation, a, b) => {
    const result = calculate(operation, textOf(a), textOf(b));
    if (result.startsWith("!")) throw new RangeError(result.slice(1));
    return result;
  };
  const decimalClass = (Base) =>
    class Decimal extends Base {
      #text;
      constructor(value) {
        super();
        this.#text = calculated("plus", value, "0");
      }
      #with(operation, other) {
        return new Decimal(calculated(operation, this, other));
      }
      plus(other) {
        return this.#with("plus", other);
      }
      minus(other) {
        return this.#with("minus", other);
      }
      times(other) {
        return this.#with("times", other);
      }
      dividedBy(other) {
        return this.#with("dividedBy", other);
      }
      toFixed(places = 0) {
        return this.#with("toFixed", places);
      }
      toString() {
        return this.#text;
      }
      toJSON() {
        return rawJSON(this.#text);
      }
      [Symbol.toPrimitive](hint) {
        return hint === "number" ? Number(this.#text) : this.#text;
      }
    };

  // With GraalJS's operator overloading, an operator that is not listed here throws, and + with text joins it.
  const exactly = (operation) => (a, b) => new Decimal(calculated(operation, a, b));
  const comparisons = {
    "==": (a, b) => calculated("compare", a, b) === "0",
    "<": (a, b) => calculated("compare", a, b) === "-1",
  };
  const arithmetic = {
    "+": exactly("plus"),
    "-": exactly("minus"),
    "*": exactly("times"),
    "/": exactly("dividedBy"),
    "%": exactly("remainder"),
    "**": exactly("power"),
    ...comparisons,
  };
  const isNumeric = (value) => !calculate("plus", textOf(value), "0").startsWith("!");
  const withText = { ...comparisons, "==": (a, b) => isNumeric(a) && isNumeric(b) && comparisons["=="](a, b) };
  const Decimal = decimalClass(
    Operators(
      {
        ...arithmetic,
        pos: (a) => Number(`${a}`),
        neg: (a) => a.times(-1),
        "++": (a) => a.plus(1),
        "--": (a) => a.minus(1),
      },
      ...["left", "right"].flatMap((side) => [
        { [side]: Number, ...arithmetic },
        { [side]: BigInt, ...arithmetic },
        { [side]: String, ...withText },
      ]),
    ),
  );
  delete globalThis.Operators;
  const PlainDecimal = decimalClass(Object);
  // Whether decimals have operators, and a Number that is passed through keeps the digits that it came with.
  let isExact = true;
  globalThis.$decimal = (value) => (isExact ? new Decimal(value) : new PlainDecimal(value));

  // HostFunctions.java is the other end.
  const inJava = (name, ...values) => {
    const result = callJava(name, ...values.map(String));
    if (result.startsWith("!")) throw new Error(result.slice(1));
    return result.slice(1);
  };
  const base64Of = (data) => {
    if (data instanceof Uint8Array) return data.toBase64();
    // As text it would be "null" or "[object Object]", and all of those would have one hash.
    if (data === null || data === undefined || String(data) === "[object Object]" || Array.isArray(data)) {
      throw new TypeError("This takes text or bytes. For another value, write JSON.stringify(value)");
    }
    return new TextEncoder().encode(String(data)).toBase64();
  };
  const spelled = (base64, output) => {
    const bytes = Uint8Array.fromBase64(base64);
    if (output === "hex") return bytes.toHex();
    if (output === "base64") return base64;
    if (output === "base64url") return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
    throw new RangeError(`The output is hex, base64 or base64url, not ${output}`);
  };
  Object.assign(globalThis, {
    $hash: (algorithm, data, output = "hex") => spelled(inJava("hash", algorithm, base64Of(data)), output),
    $hmac: (algorithm, secret, data, output = "hex", key = "utf8") =>
      spelled(inJava("hmac", algorithm, secret, key, base64Of(data)), output),
    $uuid: () => inJava("uuid"),
    $xml: (text, lists = []) => parse(inJava("xml", text, ...[lists].flat())),
    btoa: (text) => inJava("btoa", text),
    atob: (base64) => inJava("atob", base64),
  });

  const closed = (object, title, names) =>
    new Proxy(object, {
      get(target, key) {
        if (typeof key === "string" && key !== "toJSON" && !(key in target) && !names.includes(key)) {
          throw new ReferenceError(`${title} has no ${key}. It can have: ${names.join(", ") || "nothing"}`);
        }
        return target[key];
      },
    });

  const asJson = (_key, value) => {
    if (typeof value === "bigint") return rawJSON(String(value));
    if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`The result holds ${value}`);
    // A short one, such as 100, is more likely to have been rounded or typed than to be 99.999… passed through.
    if (isExact && exactTexts.has(value) && String(value).length >= 16) return rawJSON(exactTexts.get(value));
    if (typeof value === "function" || value instanceof Promise) {
      throw new TypeError("The result holds a function or a promise, which is not a value");
    }
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    return value;
  };

  // A list whose items are fetched as they are read, in growing pieces.
  const longList = (which, length) => {
    const items = new Array(length);
    let piece = 1;
    let whole = false;
    const fetch = (from, count) => {
      let at = from;
      for (const item of read(fetchItems(which, from, from + count))) {
        if (!(at in items)) items[at] = item;
        at++;
      }
    };
    const need = (key) => {
      const at = typeof key === "string" ? Number(key) : -1;
      if (whole || !Number.isInteger(at) || at < 0 || at >= length || at in items) return;
      const from = at - (at % piece);
      fetch(from, piece);
      piece = Math.min(piece * 4, 4096);
    };
    const needAll = () => {
      for (let at = 0; !whole && at < length; at += 4096) fetch(at, 4096);
      whole = true;
    };
    const handler = {};
    for (const trap of ["get", "has", "getOwnPropertyDescriptor"]) {
      handler[trap] = (target, key) => {
        need(key);
        return Reflect[trap](target, key);
      };
    }
    for (const trap of ["set", "deleteProperty", "defineProperty", "ownKeys", "preventExtensions"]) {
      handler[trap] = (target, key, value) => {
        needAll();
        return Reflect[trap](target, key, value);
      };
    }
    return new Proxy(items, handler);
  };

  // Everyone's bindings share one world, so nothing in it may be changeable or able to run later.
  if (freezeBuiltIns) {
    for (const name of [
      "FinalizationRegistry",
      "WeakRef",
      "Atomics",
      "SharedArrayBuffer",
      "ShadowRealm",
      "AsyncContext",
    ]) {
      delete globalThis[name];
    }
    const seen = new Set();
    const freeze = (value) => {
      if (Object(value) !== value || seen.has(value)) return;
      seen.add(value);
      Object.freeze(value);
      freeze(Object.getPrototypeOf(value));
      for (const key of Reflect.ownKeys(value)) {
        const property = Object.getOwnPropertyDescriptor(value, key);
        for (const part of [property.value, property.get, property.set]) freeze(part);
      }
    };
    // These have prototypes that no global leads to.
    const segments = new Intl.Segmenter().segment("");
    const unnamed = [
      function* () {},
      async () => {},
      async function* () {},
      [].values(),
      [].values().map((item) => item),
      Iterator.from({ next() {} }),
      new URLSearchParams().entries(),
      new Map().values(),
      new Set().values(),
      ""[Symbol.iterator](),
      "".matchAll(/./g),
      segments,
      segments[Symbol.iterator](),
    ];
    for (const root of [globalThis, Decimal, PlainDecimal, ...unnamed]) freeze(root);
  }

  const compiled = new Map();
  const compile = (names, body) => {
    const key = `${names}\n${body}`;
    if (!compiled.has(key)) {
      if (compiled.size >= 2000) compiled.clear();
      // The inner block lets code declare a name that is also in scope.
      compiled.set(key, new Function(names, `"use strict"; {${body}\n}`));
    }
    return compiled.get(key);
  };

  return (names, body, given, options) => {
    if (exactTexts.size > 0) exactTexts = new Map();
    const [values, leftOut] = read(given);
    leftOut.forEach(({ path, length }, which) => {
      const key = path.pop();
      path.reduce((holder, step) => holder[step], values)[key] = longList(which, length);
    });
    const { exact, closedObjects } = parse(options);
    isExact = exact;
    for (const { path, properties } of closedObjects) {
      const steps = [names.split(",").indexOf(path[0]), ...path.slice(1)];
      const key = steps.pop();
      const holder = steps.reduce((outer, step) => outer?.[step], values);
      if (holder?.[key]) holder[key] = closed(holder[key], path.join("."), properties);
    }
    return stringify(compile(names, body)(...values), asJson) ?? "null";
  };
};
