export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

interface Call {
  readonly method?: string;
  /** A file goes as it is, and anything else as JSON. */
  readonly body?: object;
  readonly onProgress?: (fraction: number) => void;
}

interface Answers {
  json: unknown;
  blob: Blob;
  document: Document;
}

async function failureOf({ status, response }: XMLHttpRequest): Promise<ApiError> {
  const body = response instanceof Blob ? await new Response(response).json().catch(() => null) : response;
  return new ApiError(status, body?.error?.message ?? `The server answered ${status}.`);
}

/** Not `fetch`, which neither reports an upload's progress nor parses HTML without a trusted type. */
export function request<Kind extends keyof Answers>(
  kind: Kind,
  path: string,
  { method = 'GET', body, onProgress }: Call = {},
): Promise<Answers[Kind]> {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(method, `api/${path}`);
    call.responseType = kind;
    call.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    call.onerror = () => reject(new ApiError(0, "The server can't be reached."));
    call.onload = () => (call.status < 300 ? resolve(call.response) : failureOf(call).then(reject));
    if (body)
      call.setRequestHeader('content-type', body instanceof File ? 'application/octet-stream' : 'application/json');
    call.send(body instanceof File ? body : JSON.stringify(body));
  });
}

export function api<T>(path: string, call?: Call): Promise<T> {
  return request('json', path, call) as Promise<T>;
}

/** A path of the API or of the page, from parts that may hold any character. */
export function pathOf(...parts: readonly string[]): string {
  return parts.map(encodeURIComponent).join('/');
}

export function linkTo(...parts: readonly string[]): string {
  return `#/${pathOf(...parts)}`;
}
