// An HTTP answer is the one value of which only the parts that the model names are compared.

export const HTTP_ANSWER = Symbol.for("lackmus.httpAnswer");

// biome-ignore lint/suspicious/noExplicitAny: a body is whatever the service sent, and twins read into it freely
export interface HttpAnswer<Body = any> {
  status: number;
  /** Names are in lower case. A repeated header is an array. */
  headers: Record<string, string | string[] | undefined>;
  body: Body;
}

export function markAsHttpAnswer<T extends object>(answer: T): T {
  return Object.defineProperty(answer, HTTP_ANSWER, { value: true });
}

/**
 * Answers of `httpService` count anywhere. Another client's count by their shape, but only as the whole
 * value: a record of that shape deep inside a body is data, and stays exact.
 */
export function isHttpAnswer(value: unknown, isWholeValue: boolean): value is HttpAnswer {
  if (typeof value !== "object" || value === null) return false;
  if (HTTP_ANSWER in value) return true;
  if (!isWholeValue || !("status" in value) || !Number.isInteger(value.status)) return false;
  return Object.keys(value).sort().join() === "body,headers,status";
}
