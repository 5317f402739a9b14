import { ApiError, api } from './api.ts';
import { fill, h } from './dom.ts';
import { setTitle } from './view.ts';
import { form, labelled } from './widgets.ts';

/** The token is traded for a cookie that no script can read, and is not kept. */
export function signIn(root: HTMLElement, onSignedIn: () => void): void {
  setTitle('Sign in');
  const token = h('input', { id: 'token', type: 'password', required: true, autocomplete: 'current-password' });
  const content = [
    h('h1', {}, 'Sign in'),
    h('p', { class: 'soft' }, 'Enter the token that this server was started with.'),
    // Password managers want a name to file it under.
    h('input', { hidden: true, autocomplete: 'username', value: 'decant' }),
    labelled('Token', token),
    h('button', { class: 'primary' }, 'Sign in'),
  ];
  const submit = async (): Promise<void> => {
    await api('session', { method: 'POST', body: { token: token.value.trim() } }).catch((error) => {
      throw error instanceof ApiError && error.status === 401 ? new Error('That is not the token.') : error;
    });
    onSignedIn();
  };
  fill(root, form({ class: 'panel sign-in' }, content, submit));
  token.focus();
}
