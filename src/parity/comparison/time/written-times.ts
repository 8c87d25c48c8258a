// Reads a date or a time as an English page writes it, such as "Jan. 2, 2027, 5:59 a.m." or "Sat, 2 January 2027 05:59".

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split(" ");

const MONTH = String.raw`(?:${MONTHS.join("|")})[a-z]{0,6}\.?`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?`;
const HALF = String.raw`\s?[aApP](?:\.[mM]\.|[mM]\b)`;
const WEEKDAY = `(?:${WEEKDAYS.join("|")})[a-z]{0,6},? `;
const DATE = String.raw`(?:${MONTH} ${DAY}|${DAY} ${MONTH}),? \d{4}\b`;
const TIME = String.raw`\d\d?:\d\d(?::\d\d)?(?:${HALF})?|\d\d?${HALF}|noon|midnight`;

/** The source of a pattern, without groups. */
export const WRITTEN_TIME = String.raw`\b(?:${WEEKDAY})?${DATE}(?:(?:,| at)? (?:${TIME}))?`;

const PARTS = new RegExp(`^(${WEEKDAY})?(${DATE})(?:(?:,| at)? (${TIME}))?$`);

interface WrittenTime {
  /** In words. */
  format: string;
  /** The same moment, without a zone. */
  iso: string;
}

export function writtenTimeOf(text: string): WrittenTime | undefined {
  const [, weekday, date, time] = PARTS.exec(text) ?? [];
  if (date === undefined) return undefined;
  const [day = "", year = ""] = date.match(/\d+/g) ?? [];
  const month = MONTHS.findIndex((name) => date.includes(name));
  const dayOfWeek = WEEKDAYS[new Date(Date.UTC(Number(year), month, Number(day))).getUTCDay()];
  if (weekday && weekday.slice(0, 3) !== dayOfWeek) return undefined;
  const isoDate = `${year}-${twoDigits(month + 1)}-${twoDigits(day)}`;
  const order = `${weekday ? "a weekday and " : ""}the ${/^\d/.test(date) ? "day" : "month"} first`;
  if (time === undefined) return { format: `a written date with ${order}`, iso: isoDate };
  const [hour = "12", minute = "0", second] = time.match(/\d+/g) ?? [];
  const isInHalves = /[a-z]/i.test(time);
  const hours = isInHalves ? (Number(hour) % 12) + (/p|noon/i.test(time) ? 12 : 0) : Number(hour);
  return {
    format: `a written ${isInHalves ? 12 : 24}-hour time with ${second ? "seconds, " : ""}${order}`,
    iso: `${isoDate}T${[hours, minute, second ?? []].flat().map(twoDigits).join(":")}`,
  };
}

function twoDigits(value: number | string): string {
  return String(value).padStart(2, "0");
}
