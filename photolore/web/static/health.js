// Rates, lag, rejections and accuracy over time.

import { byId, counted, html, percent, replaceIfChanged, sentence, svg } from "./dom.js";

const SPAN_SECONDS = { minutes: 120, hour: 3600, day: 86400 };
const SHORTEST_SECONDS = 20;
const SMOOTHED_POINTS = 5;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const number = (value) => (value < 10 ? small.format(value) : compact.format(Math.round(value)));

function duration(seconds) {
  if (seconds < 1) return `${number(seconds * 1000)} ms`;
  if (seconds < 90) return `${number(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${number(seconds / 3600)} h`;
}

const SERIES = {
  photos: { name: "Photos a second", format: number, isRate: true },
  labels: { name: "Labels a second", format: number, isRate: true },
  lag: { name: "Events waiting", format: number, tone: "amber" },
  latency: { name: "Latency", format: duration, least: 0.001, tone: "amber" },
  rejections: { name: "Rejections a second", format: number, isRate: true, tone: "red" },
  without_concepts: { name: "Photos with no concept", format: percent, least: 0.1, tone: "red" },
  accuracy: { format: percent, tone: "violet" },
};

/** The stretches that have a value. Events come in bursts, so a second's rate is the mean of the last few. */
function stretchesOf(key, points) {
  return points.flatMap((point, at) => {
    if (point[key] === null) return [];
    const window = SERIES[key].isRate && point.seconds < SMOOTHED_POINTS ? SMOOTHED_POINTS : 1;
    const some = points.slice(Math.max(0, at - window + 1), at + 1);
    const total = (of) => some.reduce((sum, one) => sum + of(one) * one.seconds, 0);
    return { ...point, value: total((one) => one[key]) / total(() => 1) };
  });
}

function chart(key, points, hasAxes, name = SERIES[key].name) {
  const { format, tone = "teal", least = 1, isRate } = SERIES[key];
  const values = stretchesOf(key, points);
  const highest = Math.max(0, ...values.map(({ value }) => value));
  const top = isRate && highest ? highest : Math.max(least, highest);
  const newest = points.at(-1)?.seconds_ago ?? 0;
  const oldest = points.length ? points[0].seconds_ago + points[0].seconds : 0;
  const seconds = Math.min(SPAN_SECONDS[span()], Math.max(SHORTEST_SECONDS, oldest - newest));
  const corner = (ago, value) => [Math.max(0, 100 - (100 * (ago - newest)) / seconds), 100 - (96 * value) / top];
  // A value is drawn over the whole stretch that it was measured in.
  const corners = values.flatMap((one) => [corner(one.seconds_ago + one.seconds, one.value), corner(one.seconds_ago, one.value)]);
  const line = corners.map((one) => one.join(",")).join(" ");
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 102", preserveAspectRatio: "none", "aria-hidden": "true" },
    corners.length && [
      svg("polygon", { points: `${corners[0][0]},102 ${line} ${corners.at(-1)[0]},102` }),
      svg("polyline", { points: line }),
    ],
  );
  return html(
    "figure",
    { class: `chart panel ${tone}`, "data-series": key },
    html("figcaption", {}, name, html("strong", {}, values.length ? format(values.at(-1).value) : "–")),
    hasAxes && html("span", { class: "axis peak" }, format(top)),
    plot,
    hasAxes && html("span", { class: "axis" }, html("span", {}, `${duration(seconds)} before`), html("span", { class: "end" }, "now")),
  );
}

function rejection({ at, code, reason, source }) {
  const when = new Date(at * 1000).toLocaleTimeString();
  return html("li", {}, html("code", {}, code), html("span", {}, reason, html("small", {}, `${when}, ${source}`)));
}

function settingsInWords({ thresholds, precision, deny, options, sample }) {
  const set = [
    ...Object.entries(thresholds).map(([name, score]) => `${name === "*" ? "all" : name} from ${score}`),
    ...(precision ? [`precision ${precision}`] : []),
    ...deny.map((name) => `never ${name}`),
    ...Object.entries(options).map(([name, value]) => `${name} ${value}`),
    `a sample of up to ${sample.toLocaleString("en")}`,
  ];
  return set.join(", ");
}

function workerFacts({ status, lag }) {
  const facts = {
    Model: status.model ?? "not ready",
    Vocabulary: `${status.vocabulary}, ${counted(status.concepts, "concept")}`,
    "Labeled photos": status.photos.toLocaleString("en"),
    "Model reflects": status.fingerprint === status.model_fingerprint ? "all labels" : "earlier labels",
    ...(status.images_unused && { Images: sentence(status.images_unused) }),
    Settings: settingsInWords(status.settings),
    Fingerprint: status.fingerprint,
    ...Object.fromEntries(Object.entries(lag).map(([topic, count]) => [topic, `${number(count)} waiting`])),
  };
  return Object.entries(facts).flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
}

export const span = () => (location.hash === "#health" ? byId("span").value : "minutes");

let heardAt = null;

/** The charts stay as they were, but none of them passes for the present. */
export function showSilence() {
  for (const figure of document.querySelectorAll(".chart")) {
    figure.classList.add("stale");
    figure.querySelector("strong").textContent = "–";
    figure.querySelector(".end")?.replaceChildren(heardAt.toLocaleTimeString());
  }
}

export function update(pulse) {
  heardAt = new Date();
  const { points, annotated, rejected, rejections } = pulse;
  const names = { accuracy: `F1 on ${counted(pulse.accuracy.labels, "new label")}` };
  const headline = ["photos", "lag", "rejections", "accuracy"];
  byId("tiles").replaceChildren(...headline.map((key) => chart(key, points, false, names[key])));
  byId("charts").replaceChildren(...Object.keys(SERIES).map((key) => chart(key, points, true, names[key])));
  byId("totals").textContent =
    `${counted(annotated, "photo")} annotated and ${counted(rejected, "event")} rejected since this worker started.`;
  const none = html("li", { class: "quiet" }, "None.");
  replaceIfChanged(byId("rejections"), rejections.length ? rejections.map(rejection) : [none]);
  replaceIfChanged(byId("worker"), workerFacts(pulse));
}
