// Why a request got no answer that the page can use.

export class Refusal extends Error {
  constructor(status, { message, code, cause, progress, lasting } = {}) {
    super(message);
    cause ??= lasting ? "model_refuses" : progress?.cause;
    Object.assign(this, { status, code, progress, cause });
  }

  // Status 0 stands for no reply. A solver that is not ready keeps trying whatever the cause, and says how it goes.
  get willPass() {
    return [0, 429, 502, 503, 504].includes(this.status) && (!this.cause || Boolean(this.progress));
  }
}
