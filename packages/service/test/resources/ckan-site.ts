import { json } from 'node:stream/consumers';
import { startSite } from './client.ts';

export const CKAN_TOKEN = 'hush.ckan.token';

/**
 * A stand-in for CKAN under the path /data, by its API guide: actions take a JSON dictionary by POST and the bare token
 * in Authorization, and answer with `success`, and `result` or `error`. Its files are private.
 */
export async function startCkan() {
  const resources = new Map();
  const control = { outages: 0, readOnly: new Set() };
  const site = await startSite(async (request, response) => {
    const isAuthorized = request.headers.authorization === CKAN_TOKEN;
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ help: '', ...body }));
    const refuse = (status: number, __type: string, message: string) =>
      answer(status, { success: false, error: { __type, message } });
    const action = /^\/data\/api\/3\/action\/(resource_show|resource_patch)$/.exec(request.url)?.[1];
    if (!action || request.method !== 'POST')
      return response.writeHead(isAuthorized ? 200 : 403).end('id,day\n9007199254740993,01/02/2024\n');
    const parameters = await json(request);
    const resource = resources.get(parameters.id);
    if (!isAuthorized) return refuse(403, 'Authorization Error', 'Access denied');
    if (!resource) return refuse(404, 'Not Found Error', 'Not found');
    if (action === 'resource_patch') {
      if (control.outages-- > 0) return response.writeHead(503).end('<html>Down</html>');
      if (control.readOnly.has(resource.id))
        return refuse(200, 'Authorization Error', `Access denied for ${CKAN_TOKEN}`);
      Object.assign(resource, parameters);
    }
    return answer(200, { success: true, result: resource });
  });
  const add = (id: string, keys = {}) => {
    const url = `${site.url}/data/dataset/sales/resource/${id}/download/days.csv`;
    resources.set(id, { id, name: 'Days', url, url_type: 'upload', ...keys });
    return resources.get(id);
  };
  return { add, control, flags: ['--ckan', `${site.url}/data`, '--allow-address', '127.0.0.1'] };
}
