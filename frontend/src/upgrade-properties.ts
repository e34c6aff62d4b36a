/** Vaadin may set properties before the element's class has loaded, and those would hide its setters. */
export function upgradeProperties<T extends HTMLElement>(element: T, ...names: (keyof T)[]) {
  for (const name of names) {
    if (!Object.hasOwn(element, name)) continue;
    const value = element[name];
    delete element[name];
    element[name] = value;
  }
}
