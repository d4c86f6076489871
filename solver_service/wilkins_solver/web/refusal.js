// Why a request got no answer that the page can use.

export class Refusal extends Error {
  constructor(status, body = {}) {
    super(body.message);
    Object.assign(this, { status, code: body.code, progress: body.progress });
  }

  // Status 0 stands for no reply.
  get willPass() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}
