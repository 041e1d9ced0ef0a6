// What table/page.py writes ahead of the scripts.
declare const STYLE: string;
declare const ART: string;
