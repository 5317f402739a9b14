import { HttpError, type Request, type Route } from './route.ts';

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new HttpError(400, 'INVALID_OPTION', 'The path has a broken escape.');
  }
}

function paramsOf({ path }: Route, segments: readonly string[]): Request['params'] | undefined {
  const parts = path.split('/');
  const isMatch =
    parts.length === segments.length && parts.every((part, at) => part.startsWith(':') || part === segments[at]);
  if (!isMatch) return undefined;
  return Object.fromEntries(
    parts.flatMap((part, at) => (part.startsWith(':') ? [[part.slice(1), decoded(segments[at])]] : [])),
  );
}

export function findRoute(
  routes: readonly Route[],
  method: string | undefined,
  path: string,
): { route: Route; params: Request['params'] } {
  const segments = path.split('/');
  const matches = routes.flatMap((route) => {
    const params = paramsOf(route, segments);
    return params ? [{ route, params }] : [];
  });
  const match = matches.find(({ route }) => route.method === (method === 'HEAD' ? 'GET' : method));
  if (match) return match;
  if (matches.length === 0) throw new HttpError(404, 'NOT_FOUND', 'Nothing is at that path.');
  const methods = matches.map(({ route }) => route.method).join(' and ');
  throw new HttpError(405, 'UNSUPPORTED', `That path takes only ${methods}.`);
}
