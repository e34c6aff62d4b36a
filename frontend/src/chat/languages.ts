// Chooses a visitor's language. Languages.java has the same rules.

export const ENGLISH = "en";

/** In its usual case, such as pt-BR, unless it is no tag. Browsers say both no and nb for Bokmål. */
export function normalised(tag: string): string | undefined {
  try {
    return new Intl.Locale(tag).baseName.replace(/^no\b/, "nb");
  } catch {
    return undefined;
  }
}

/** The tag, and then the more general ones that stand in for it: de-AT and de. Readers of Nynorsk get Bokmål. */
export function withFallbacks(tag: string) {
  const tags = tag.split("-").map((_, dropped, parts) => parts.slice(0, parts.length - dropped).join("-"));
  return tags.includes("nn") ? [...tags, "nb"] : tags;
}

/**
 * The offered tag for the first wanted language that has one, if need be of another region. With none, English.
 * The locale keeps the visitor's region, as the Swiss write numbers in another way than Germans do.
 */
export function choose(wanted: readonly string[], offered: string[]) {
  for (const locale of wanted.flatMap((tag) => normalised(tag) ?? [])) {
    const tags = withFallbacks(locale);
    const language =
      tags.find((tag) => offered.includes(tag)) ?? offered.find((tag) => tag.startsWith(`${tags.at(-1)}-`));
    if (language) return { language, locale };
  }
  return { language: ENGLISH, locale: ENGLISH };
}
