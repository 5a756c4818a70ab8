import { make } from "./dom.js";

/**
 * Downloads the log as one HTML file with its pictures and styles. The browser's own serialiser escapes its text.
 * @param {HTMLElement} log
 */
export function saveLog(log) {
  const styles = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText));
  const html = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Segue conversation, format 1">
<title>A conversation with Segue</title>
<style>${styles.join("\n")}</style>
<body class="saved">${log.outerHTML}</body>
`;
  const url = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  Object.assign(make("a", ""), { href: url, download: `segue-${new Date().toISOString().slice(0, 10)}.html` }).click();
  URL.revokeObjectURL(url);
}
