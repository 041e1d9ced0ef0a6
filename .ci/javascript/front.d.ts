// What table/web/bundle.py writes ahead of the scripts.
declare const STYLE: string;
declare const ART: string;
declare const LANGUAGES: Record<string, string>;
declare const WORDS: Record<string, string[]>;
