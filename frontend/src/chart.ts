import { make } from "./dom";
import { userTimeZone } from "./time";
import { upgradeProperties } from "./upgrade-properties";

/** Chart.java is the other end. */
interface Content {
  title: string;
  unit: string;
  /** The start of each bar's slice of time. */
  slices: string[];
  series: { name: string; tone: string; values: number[] }[];
}

/** The next of 1, 2, 4, 6, 8, 10, 20… so that half of it is a round number too. */
function roundUp(most: number) {
  if (most <= 0) return 2;
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}

/** Stacked bars over time. Each has its figures as its name, and the legend has the totals. */
export class Chart extends HTMLElement {
  set content({ title, unit, slices, series }: Content) {
    const sum = (values: number[]) => values.reduce((all, value) => all + value, 0);
    const totals = slices.map((_, at) => sum(series.map(({ values }) => values[at] ?? 0)));
    const top = roundUp(Math.max(unit ? 0 : 2, ...totals));
    const figure = (value: number, notation?: "compact") =>
      unit + value.toLocaleString("en", { notation, maximumSignificantDigits: unit || notation ? 3 : 21 });
    const daily = Date.parse(slices[1] ?? "") - Date.parse(slices[0] ?? "") > 3_600_000;
    const when = (at = "") =>
      new Date(at).toLocaleString(undefined, {
        ...userTimeZone(),
        ...(daily ? { day: "numeric", month: "short" } : { timeStyle: "short", hourCycle: "h23" }),
      });

    const bars = slices.map((start, at) => {
      const present = series.filter(({ values }) => values[at]);
      const bar = make("div", "");
      for (const { tone, values } of present) {
        bar.appendChild(make("span", `series ${tone}`)).style.height = `${(100 * (values[at] ?? 0)) / top}%`;
      }
      bar.title = [when(start), ...present.map(({ name, values }) => `${name}: ${figure(values[at] ?? 0)}`)].join("\n");
      if (present.length > 0) Object.assign(bar, { role: "img", ariaLabel: bar.title });
      return bar;
    });
    const legend = series.map(({ name, tone, values }) =>
      make("span", "row", make("span", `swatch series ${tone}`), name, make("b", "", figure(sum(values)))),
    );
    const captions = (classes: string, texts: string[]) =>
      make("div", `${classes} caption`, ...texts.map((text) => make("span", "", text)));
    this.replaceChildren(
      make("h2", "", title),
      captions(
        "scale",
        [top, top / 2, 0].map((value) => figure(value, "compact")),
      ),
      make("div", "bars", ...bars),
      captions("times", [slices[0], slices[slices.length >> 1], slices.at(-1)].map(when)),
      make("div", "legend", ...(legend.length > 0 ? legend : ["None in this period"])),
    );
  }

  connectedCallback() {
    upgradeProperties(this, "content");
  }
}
