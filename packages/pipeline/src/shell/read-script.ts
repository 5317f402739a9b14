/** Where bash is after reading the start of a script. */
export interface Spot {
  readonly quoting: 'none' | 'single' | 'double' | 'ansi' | 'comment' | 'arithmetic' | 'document' | 'literal document';
  /** The earlier words of the command, and the word so far, without their quotes. */
  readonly words: readonly string[];
  readonly word: string;
  /** The word so far is the file of a redirection. */
  readonly isRedirected: boolean;
}

/** Words after which a command begins. */
const BEFORE_COMMAND = /^([{!]|if|then|elif|else|while|until|do|in|time)$/;

/** The script itself, or a `(…)`, `$(…)`, `((…))` or backticks within it. */
class Level {
  quoting: Spot['quoting'] = 'none';
  words: string[] = [];
  word = '';
  isRedirected = false;
  /** How many a `case` has begun and no `esac` has ended. In those, a `)` ends a pattern. */
  openCases = 0;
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
    if (this.word === 'case' && BEFORE_COMMAND.test(this.words.at(-1) ?? '{')) this.openCases++;
    if (this.word === 'esac' && this.words.length === 0) this.openCases--;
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
  /** After `<<-`, tabs may come before its end. */
  readonly skipsTabs: boolean;
  readonly words: string[];
}

const DOCUMENT_START = /^<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|[^\s;&|<>()'"])+)/;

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

  #patternEnd(): boolean {
    const level = this.#level;
    if (level.quoting !== 'none' || this.#text[this.#at] !== ')') return false;
    level.endWord();
    if (level.openCases <= 0) return false;
    level.endCommand();
    this.#at++;
    return true;
  }

  #substitution(): boolean {
    if (this.#patternEnd()) return true;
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
    const [, dash, end] = this.#take(DOCUMENT_START) ?? [];
    if (end !== undefined) {
      level.endWord();
      this.#documents.push({
        end: end.replace(/['"\\]/g, ''),
        isLiteral: /['"\\]/.test(end),
        skipsTabs: dash === '-',
        words: level.words,
      });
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
      const [line, tabs, rest] = /^(\t*)([^\n]*)\n/.exec(this.#text.slice(this.#at)) ?? [];
      const { end, skipsTabs } = this.#documents.at(0) ?? {};
      if (line === undefined || rest !== end || (tabs && !skipsTabs)) break;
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
