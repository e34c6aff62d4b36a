import de from "../../../src/main/resources/dev/sluice/words/chat.de.json" with { type: "json" };
import en from "../../../src/main/resources/dev/sluice/words/chat.en.json" with { type: "json" };
import es from "../../../src/main/resources/dev/sluice/words/chat.es.json" with { type: "json" };
import fr from "../../../src/main/resources/dev/sluice/words/chat.fr.json" with { type: "json" };
import nb from "../../../src/main/resources/dev/sluice/words/chat.nb.json" with { type: "json" };
import { choose, ENGLISH, normalised, withFallbacks } from "./languages";
import type { WordOverride } from "./types";

export type WordKey = keyof typeof en;
type Counted<Key = WordKey> = Key extends `${infer Stem}One` ? Stem : never;
type Values = Record<string, string | number>;

const BUILT_IN: Record<string, Record<WordKey, string>> = { en, de, fr, es, nb };

/** What one visitor reads, and how their numbers and dates are written. VisitorWords.java picks each text in the same order. */
export class Words {
  /** The tag for `lang`. */
  readonly language: string;
  readonly #locales: string[];
  readonly #texts: Record<string, string>;
  readonly #decimalSign: string;

  /** @param wanted language tags, the most wanted first */
  constructor(wanted: readonly string[], overrides: WordOverride[] = []) {
    const tagOf = ({ language }: WordOverride) => normalised(language ?? "") ?? "";
    const overridden = (tag: string) =>
      Object.fromEntries(overrides.filter((one) => tagOf(one) === tag).map(({ key, text }) => [key, text]));
    const { language, locale } = choose(wanted, [...Object.keys(BUILT_IN), ...overrides.map(tagOf)]);
    const tags = withFallbacks(language).toReversed();
    this.language = language;
    this.#locales = [locale, language, ENGLISH];
    this.#texts = Object.assign(
      { ...en },
      tags.some((tag) => tag in BUILT_IN) ? {} : overridden(ENGLISH),
      ...tags.map((tag) => BUILT_IN[tag]),
      overridden(""),
      ...tags.map(overridden),
    );
    const parts = new Intl.NumberFormat(this.#locales, { numberingSystem: "latn" }).formatToParts(0.5);
    this.#decimalSign = parts.find(({ type }) => type === "decimal")?.value ?? ".";
  }

  /** A placeholder that has no value stays as it is written. */
  get(key: WordKey, values: Values = {}) {
    return (this.#texts[key] ?? "").replace(/\{(\w+)}/g, (placeholder, name: string) => {
      const value = values[name] ?? placeholder;
      return typeof value === "number" ? this.number(value) : value;
    });
  }

  /** For a pair of keys that end in One and Other. */
  count(stem: Counted, count: number) {
    const isOne = new Intl.PluralRules(this.#locales).select(count) === "one";
    return this.get(`${stem}${isOne ? "One" : "Other"}`, { count });
  }

  /** The builder's text for this language, if there is one. */
  own(key: "label" | "greeting"): string | undefined {
    return this.#texts[key];
  }

  /** The server's English says more than a word can, so it stays unless the word is translated or overridden. */
  insteadOf(english: string, key: WordKey, values?: Values) {
    return this.#texts[key] === en[key] ? english : this.get(key, values);
  }

  number(value: number, options?: Intl.NumberFormatOptions) {
    return value.toLocaleString(this.#locales, options);
  }

  /** A number that came as text keeps every digit. It is not grouped, as it may be a year or an id. */
  digits(number: string) {
    return number.replace(".", this.#decimalSign);
  }

  day(time: string) {
    return new Date(time).toLocaleDateString(this.#locales, { dateStyle: "long" });
  }
}
