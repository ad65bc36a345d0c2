// The numbers beside an idea, where they come from, and the forecast for the ticked ideas.

import { h } from "../../common/dom.js";
import { language, t } from "../../common/i18n.js";

/** @import { Forecast, MarketFigures, OwnFigures, Range, Suggestion } from "../../common/types.js" */

export const compact = new Intl.NumberFormat(language, { notation: "compact" });
const whole = new Intl.NumberFormat(language, { maximumFractionDigits: 0 });
const days = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeZone: "UTC" });

/** The orders that a list can be asked for in, each with what an idea needs for it. @type {Record<string, (idea: Suggestion) => unknown>} */
const SORTS = {
  theme: ({ theme }) => theme,
  volume: ({ market }) => market?.volume,
  bid: ({ market }) => market?.high_bid ?? market?.low_bid,
  competition: ({ market }) => market?.competition,
  impressions: ({ own }) => own?.impressions,
  clicks: ({ own }) => own?.clicks,
  cost: ({ own }) => own?.cost,
  conversions: ({ own }) => own?.conversions,
  searches: ({ searches }) => searches,
};

/** @param {Suggestion[]} suggestions */
export function sortsFor(suggestions) {
  return Object.keys(SORTS).filter((sort) => suggestions.some((idea) => SORTS[sort](idea) !== undefined));
}

/** One line for each source that knows the idea. @param {Suggestion} suggestion */
export function figureLines({ market, own }) {
  return [market && line(market, marketParts(market)), own && line(own, ownParts(own))];
}

/** Each source in this list, with its period. @param {Suggestion[]} suggestions */
export function origins(suggestions) {
  const figures = suggestions.flatMap(({ market, own }) => [market ?? [], own ?? []].flat());
  const distinct = new Map(figures.map((one) => [`${one.source} ${one.first_day} ${one.last_day}`, one]));
  return [...distinct.values()].map(origin).sort();
}

/** Nothing, unless one of them has data. @param {Suggestion[]} ticked */
export function describeForecast(ticked) {
  const known = ticked.flatMap(({ forecast }) => forecast ?? []);
  if (!known.length) return;
  const priced = known.filter(({ cost }) => cost);
  // A report and a Planner file that name no currency need not have the same one.
  const unit = (/** @type {Forecast} */ { currency, basis }) => currency ?? basis;
  const byUnit = [...new Set(priced.map(unit))].map((name) => priced.filter((one) => unit(one) === name));
  const costs = byUnit.map((some) => money(total(some, "cost"), some[0].currency, 0));
  const clicks = t("forecast", whole.formatRange(...total(known, "clicks")));
  return {
    summary: costs.length ? t("forecastCost", clicks, new Intl.ListFormat(language).format(costs)) : clicks,
    coverage: [
      known.length < ticked.length ? t("forecastCovers", known.length, ticked.length) : "",
      priced.length && priced.length < known.length ? t("forecastCostCovers", priced.length) : "",
    ].join(" "),
    method: [...new Set(known.map(({ basis }) => t(`forecast_${basis}`))), t("forecastCaveat")].join(" "),
  };
}

/** Rounded outwards. @param {Forecast[]} forecasts @param {"clicks" | "cost"} part @returns {Range} */
function total(forecasts, part) {
  const sum = (/** @type {number} */ end) => forecasts.reduce((soFar, one) => soFar + (one[part]?.[end] ?? 0), 0);
  return [Math.floor(sum(0)), Math.ceil(sum(1))];
}

/** @param {MarketFigures} market */
function marketParts({ volume, low_bid, high_bid, competition, currency }) {
  const bids = [low_bid ?? [], high_bid ?? []].flat();
  return [
    volume !== undefined && t("volume", compact.format(volume)),
    bids.length > 0 && t("bid", money(bids, currency)),
    competition && t(`competition_${competition}`),
  ];
}

/** @param {OwnFigures} own */
function ownParts({ impressions, clicks, cost, conversions, currency }) {
  return [
    impressions !== undefined && t("impressions", compact.format(impressions)),
    t(clicks === 1 ? "click" : "clicks", compact.format(clicks)),
    cost !== undefined && t("cost", money([cost], currency)),
    conversions !== undefined && t("conversions", compact.format(conversions)),
  ];
}

/** @param {MarketFigures | OwnFigures} figures @param {(string | false | undefined)[]} parts */
function line(figures, parts) {
  return h(
    "div",
    { class: "figures", title: origin(figures) },
    h("span", { class: "source" }, t(`source_${figures.source}`)),
    ...parts.map((part) => part && h("span", {}, part)),
  );
}

/** @param {MarketFigures | OwnFigures} figures */
function origin({ source, first_day, last_day }) {
  const period = first_day && last_day && days.formatRange(new Date(first_day), new Date(last_day));
  return `${t(`source_${source}`)}: ${period || t("noPeriod")}`;
}

/** @param {number[]} amounts One, or a range. @param {string} [currency] As the imported file names it. */
function money([low, high = low], currency = "", digits = 2) {
  const isCode = /^[A-Z]{3}$/.test(currency);
  const format = new Intl.NumberFormat(language, {
    ...(isCode && { style: "currency", currency }),
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  const amount = low === high ? format.format(low) : format.formatRange(low, high);
  return isCode ? amount : `${amount} ${currency}`.trim();
}
