// Messages come from `_locales`, but not through `chrome.i18n`, which the script-tag panel does not have.

export const language = navigator.language.toLowerCase().startsWith("pt") ? "pt" : "en";
export const messagesPath = `_locales/${language === "pt" ? "pt_BR" : "en"}/messages.json`;

/** @type {Record<string, {message: string}>} */
let messages = {};

/** @param {string} json The contents of `messagesPath`. */
export function useMessages(json) {
  messages = JSON.parse(json);
}

/** @param {string} name @param {(string | number)[]} values For `$1`, `$2` and so on. */
export function t(name, ...values) {
  return messages[name].message.replace(/\$(\d)/g, (_, position) => String(values[position - 1]));
}
