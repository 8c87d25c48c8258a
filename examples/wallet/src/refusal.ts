// A request that the wallet turns down. It changes nothing.

export class Refusal extends Error {
  readonly status: 400 | 404 | 409;

  constructor(status: 400 | 404 | 409, reason: string) {
    super(reason);
    this.status = status;
  }
}
