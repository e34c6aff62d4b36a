import { make } from "../dom";
import type { Editable } from "./types";

function control({ type, list, values }: Editable) {
  const choices = list ? undefined : type === "boolean" ? ["true", "false"] : values;
  if (choices) return make("select", "", ...["", ...choices].map((choice) => make("option", "", choice)));
  if (list || type === "string" || type === "json") return make("textarea", "");
  const kind = type === "date" ? "date" : type === "integer" || type === "decimal" ? "number" : "text";
  return Object.assign(make("input", ""), { type: kind, step: "any" });
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Fields for what an approver may change of these values. `changed` gives those that differ, for the server to check. */
export function fields(editable: Editable[], shown: Record<string, unknown>) {
  const all = editable.map((one) => {
    const isJson = one.list || one.type === "json";
    const value = shown[one.name];
    const field = control(one);
    field.value = value == null ? "" : isJson ? JSON.stringify(value) : String(value);
    field.required = one.required ?? false;
    return { ...one, isJson, field, first: field.value };
  });
  return {
    element: make(
      "div",
      "fields",
      ...all.map(({ label, field }) => make("label", "", make("span", "name", label), field)),
    ),
    isValid: () => all.every(({ field, first }) => (first && field.value === first) || field.reportValidity()),
    changed: () =>
      Object.fromEntries(
        all
          .filter(({ field, first }) => field.value !== first)
          .map(({ name, isJson, field: { value } }) => [name, value === "" ? null : isJson ? parsed(value) : value]),
      ),
  };
}
