/** The page builds all its elements here, from text and other elements. Nothing is ever parsed as HTML. */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new TypeError(`The page has no ${kind.name} #${id}`);
  return element;
}

/**
 * Shows a message, or hides its element if there is none. Repeating one does not announce it again.
 * @param {string} id
 * @param {string} message
 */
export function show(id, message) {
  const element = find(id, HTMLElement);
  write(element, message);
  element.hidden = !message;
}

/**
 * Leaves text that is already there alone, and with it the reader's selection.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, number>} shares CSS variables, from 0 to 1
 */
export function withShares(element, shares) {
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(`--${name}`, `${100 * share}%`);
  return element;
}

/**
 * Gives an element its stage's colour.
 * @param {HTMLElement} element
 * @param {string} role
 */
export function inRole(element, role) {
  element.dataset.role = role;
  return element;
}
