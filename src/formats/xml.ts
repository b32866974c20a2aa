/// <reference path="./saxen.d.ts" />
import { Parser } from 'saxen';

/** Names have no namespace prefix. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Reads the elements of one name. Only one exists at a time, since a document may hold millions. */
export function readElements<Item>(xml: string, name: string, read: (element: XmlElement) => Item): Item[] {
  const items: Item[] = [];
  const open: XmlElement[] = [];
  const addText = (text: string): void => {
    if (open.length > 0) open[open.length - 1].text += text;
  };
  new Parser()
    .on('openTag', (tag, attributesOf, decode) => {
      if (open.length === 0 && localName(tag) !== name) return;
      const element: XmlElement = { name: localName(tag), attributes: {}, children: [], text: '' };
      const written = attributesOf();
      for (const key in written) element.attributes[localName(key)] = decode(written[key]);
      open.at(-1)?.children.push(element);
      open.push(element);
    })
    .on('text', (text, decode) => addText(decode(text)))
    .on('cdata', addText)
    .on('closeTag', () => {
      const element = open.pop();
      if (element && open.length === 0) items.push(read(element));
    })
    .parse(xml);
  return items;
}

export function attributesOf(xml: string, name: string): XmlElement['attributes'][] {
  return readElements(xml, name, ({ attributes }) => attributes);
}

export function childOf({ children }: XmlElement, name: string): XmlElement | undefined {
  return children.find((child) => child.name === name);
}
