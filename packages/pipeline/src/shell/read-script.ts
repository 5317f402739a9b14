/** Where bash is after reading the start of a script. */
export interface Spot {
  readonly quoting: 'none' | 'single' | 'double' | 'ansi' | 'comment' | 'arithmetic' | 'document' | 'literal document';
  /** The earlier words of the command, and the word so far, without their quotes. */
  readonly words: readonly string[];
  readonly word: string;
  /** The word so far is the file of a redirection. */
  readonly isRedirected: boolean;
}

/** The script itself, or a `(…)`, `$(…)`, `((…))` or backticks within it. */
class Level {
  quoting: Spot['quoting'] = 'none';
  words: string[] = [];
  word = '';
  isRedirected = false;
  readonly closer: string | undefined;

  constructor(closer?: string) {
    this.closer = closer;
  }

  /** Between `[[` and `]]`, where `|` and `<` mean something else. */
  get isInTest(): boolean {
    return this.words.includes('[[') && !this.words.includes(']]') && this.word !== ']]';
  }

  endWord(): void {
    if (this.word === '') return;
    if (!this.isRedirected) this.words.push(this.word);
    [this.word, this.isRedirected] = ['', false];
  }

  endCommand(): void {
    this.endWord();
    this.words = [];
  }
}

interface Document {
  readonly end: string;
  readonly isLiteral: boolean;
  readonly words: string[];
}

const DOCUMENT_START = /^<<-?[ \t]*((?:'[^']*'|"[^"]*"|[^\s;&|<>()'"])+)/;

/** Follows quotes, substitutions, comments and here-documents. It is no parser, and never fails. */
class ScriptReader {
  readonly #text: string;
  readonly #levels = [new Level()];
  /** Announced, and not yet ended. */
  readonly #documents: Document[] = [];
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  read(): Spot {
    while (this.#at < this.#text.length) this.#step();
    return this.#level;
  }

  get #level(): Level {
    return this.#levels[this.#levels.length - 1];
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.#text.slice(this.#at));
    if (match) this.#at += match[0].length;
    return match;
  }

  #step(): void {
    const level = this.#level;
    const { quoting } = level;
    if (quoting === 'comment') {
      if (this.#take(/^.*(?=\n)/)) level.quoting = 'none';
      else this.#at = this.#text.length;
    } else if (quoting === 'single' || quoting === 'ansi') {
      const [, text, close] = this.#take(quoting === 'single' ? /^([^']*)('?)/ : /^((?:\\.?|[^'\\])*)('?)/s) ?? [];
      level.word += text;
      if (close) level.quoting = 'none';
    } else if (quoting.endsWith('document') && this.#take(/^\n/)) this.#beginDocumentLine();
    else if (quoting === 'literal document' || !(this.#escape() || this.#substitution() || this.#syntax())) {
      level.word += this.#text[this.#at++];
    }
  }

  #escape(): boolean {
    const [, escaped] = this.#take(this.#level.quoting === 'none' ? /^\\(.)/s : /^\\([$`"\\\n])/) ?? [];
    if (escaped !== undefined && escaped !== '\n') this.#level.word += escaped;
    return escaped !== undefined;
  }

  #substitution(): boolean {
    const { quoting, closer } = this.#level;
    const isBare = quoting === 'none' || quoting === 'arithmetic';
    if (isBare && this.#text[this.#at] === closer) {
      this.#at++;
      this.#levels.pop();
      return true;
    }
    const [opener] = this.#take(isBare ? /^(\$?\(\(|[$<>]?\(|`)/ : /^(\$\(\(?|`)/) ?? [];
    if (opener === undefined) return false;
    const isArithmetic = opener.endsWith('((') || (opener === '(' && quoting === 'arithmetic');
    if (opener.endsWith('((')) this.#levels.push(new Level(')'));
    this.#levels.push(new Level(opener === '`' ? '`' : ')'));
    if (isArithmetic) this.#level.quoting = 'arithmetic';
    return true;
  }

  #syntax(): boolean {
    const level = this.#level;
    if (level.quoting === 'double' && this.#take(/^"/)) {
      level.quoting = 'none';
      return true;
    }
    if (level.quoting !== 'none') return false;
    const [, end] = this.#take(DOCUMENT_START) ?? [];
    if (end !== undefined) {
      level.endWord();
      this.#documents.push({ end: end.replace(/['"\\]/g, ''), isLiteral: /['"\\]/.test(end), words: level.words });
    } else if (this.#take(/^"/)) level.quoting = 'double';
    else if (this.#take(/^'/)) level.quoting = 'single';
    else if (this.#take(/^\$'/)) level.quoting = 'ansi';
    else if (level.word === '' && this.#take(/^#/)) level.quoting = 'comment';
    else if (this.#take(/^([ \t]|<<<)/)) level.endWord();
    else if (level.isInTest) return false;
    else if (this.#take(/^&?[<>]+[&|]?/)) {
      level.endWord();
      level.isRedirected = true;
    } else if (this.#take(/^[|&;]/)) level.endCommand();
    else if (this.#take(/^\n/)) {
      level.endCommand();
      this.#beginDocumentLine();
    } else return false;
    return true;
  }

  #beginDocumentLine(): void {
    const level = this.#level;
    for (;;) {
      const [line] = /^.*\n/.exec(this.#text.slice(this.#at)) ?? [];
      if (line === undefined || line.trim() !== this.#documents[0]?.end) break;
      this.#at += line.length;
      this.#documents.shift();
    }
    const document = this.#documents.at(0);
    level.quoting = document ? (document.isLiteral ? 'literal document' : 'document') : 'none';
    level.words = document?.words ?? [];
    level.word = '';
  }
}

export function spotAfter(start: string): Spot {
  return new ScriptReader(start).read();
}
