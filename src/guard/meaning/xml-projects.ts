// Maven's and MSBuild's project files as data, without what only describes the package.

import type { TextOf } from "../../support/imports.js";
import { groupBy } from "../../support/lists.js";
import { folderOf, under } from "../../support/paths.js";
import { isPlainVersion } from "./differences.js";
import { type Data, type XmlElement, xml } from "./formats.js";

const MAVEN_LABELS = [
  ...[
    "name",
    "description",
    "url",
    "inceptionYear",
    "organization",
    "licenses",
    "developers",
    "contributors",
  ],
  ...["mailingLists", "scm", "issueManagement", "ciManagement", "distributionManagement"],
];
const MSBUILD_VERSION = /^(Version(Prefix|Suffix)?|(Package|Assembly|File|Informational)Version)$/;
const MSBUILD_LABEL =
  /^(Authors|Company|Copyright|Description|Title|Summary|Product|AssemblyTitle|Repository(Url|Type)|Package(Description|Tags|ProjectUrl|ReleaseNotes|Icon(Url)?|ReadmeFile|License(Expression|File|Url)))$/;

const childOf = (element: XmlElement | undefined, name: string): XmlElement | undefined =>
  element?.children.find((child) => child.name === name);
const textIn = (element: XmlElement | undefined, name: string): string | undefined =>
  childOf(element, name)?.text.trim();
const holdsVersion = ({ text, children }: XmlElement): boolean =>
  children.length === 0 && (text.trim() === "" || isPlainVersion(text.trim()));

export function pom(text: string, path: string, textOf: TextOf): Data {
  const project = xml(text);
  const drop = (element: XmlElement | undefined, isUnused: (child: XmlElement) => boolean): void => {
    if (element) element.children = element.children.filter((child) => !isUnused(child));
  };
  // A plugin's settings may take a label in.
  const settings = JSON.stringify(["build", "properties", "profiles"].map((name) => childOf(project, name)));
  const isLabel = ({ name }: XmlElement): boolean =>
    MAVEN_LABELS.includes(name) && !new RegExp(`\\$\\{(project\\.|pom\\.)?${name}\\b`).test(settings);
  const isVersion = (child: XmlElement): boolean => child.name === "version" && holdsVersion(child);
  const parent = childOf(project, "parent");
  if (isInRepository(parent, path, textOf)) drop(parent, isVersion);
  const isOwnRevision = /^\$\{revision\}/.test(textIn(project, "version") ?? "");
  drop(
    childOf(project, "properties"),
    (child) =>
      child.name === "project.build.outputTimestamp" ||
      (child.name === "revision" && isOwnRevision && holdsVersion(child)),
  );
  drop(project, (child) => isLabel(child) || isVersion(child));
  return { project: byName(project) };
}

/** Then its version is the project's own, and a release changes both. */
function isInRepository(parent: XmlElement | undefined, path: string, textOf: TextOf): boolean {
  const place = under(folderOf(path), textIn(parent, "relativePath") ?? "..");
  const text =
    parent && place !== folderOf(path) ? (textOf(under(place, "pom.xml")) ?? textOf(place)) : undefined;
  const local = text === undefined ? undefined : xml(text);
  const inherited = (name: string): string | undefined =>
    textIn(local, name) ?? textIn(childOf(local, "parent"), name);
  return (
    !!local && ["groupId", "artifactId", "version"].every((name) => inherited(name) === textIn(parent, name))
  );
}

/** To Maven, order counts only among elements of one name. */
function byName({ attributes, text, children }: XmlElement): unknown {
  if (children.length === 0 && Object.keys(attributes).length === 0) return text.trim();
  const groups = [...groupBy(children, ({ name }) => name)];
  return {
    ...Object.fromEntries(
      groups.map(([name, group]) => [
        name,
        group.length === 1 ? byName(group[0] as XmlElement) : group.map(byName),
      ]),
    ),
    ...ownPartsOf(attributes, attributes["xml:space"] ? text : text.trim()),
  };
}

/** MSBuild reads from top to bottom, so all order counts. */
export function msbuild(text: string): Data {
  const project = xml(text);
  const isLabel = (child: XmlElement): boolean =>
    MSBUILD_VERSION.test(child.name)
      ? holdsVersion(child)
      : MSBUILD_LABEL.test(child.name) && child.children.length === 0 && !child.text.includes("$([System.IO");
  const isGroup = ({ name }: XmlElement): boolean => name === "PropertyGroup";
  const all = project.children.filter(isGroup).flatMap(({ children }) => children);
  // Labels may be made of each other, but no setting may be made of one that is passed over.
  const settings = JSON.stringify(project, (_, value) =>
    all.includes(value) && isLabel(value) ? undefined : value,
  );
  const isUnused = (child: XmlElement): boolean =>
    isLabel(child) && !new RegExp(`\\$\\(\\s*${child.name}\\b`, "i").test(settings);
  for (const group of project.children.filter(isGroup))
    group.children = group.children.filter((child) => !isUnused(child));
  project.children = project.children.filter((child) => !isGroup(child) || child.children.length > 0);
  return inOrder(project);
}

function inOrder({ attributes, text, children }: XmlElement): Data {
  const keyed = new Map<string, unknown>();
  for (const child of children) {
    const item = child.attributes.Include ?? child.attributes.Name;
    let key = item === undefined ? child.name : `${child.name}(${item})`;
    for (let number = 2, first = key; keyed.has(key); number++) key = `${first}[${number}]`;
    keyed.set(key, inOrder(child));
  }
  return {
    ...Object.fromEntries(keyed),
    ...ownPartsOf(attributes, children.length > 0 ? text.trim() : text),
  };
}

function ownPartsOf(attributes: Record<string, string>, text: string): Data {
  const sorted = Object.keys(attributes).sort();
  return {
    ...Object.fromEntries(sorted.map((name) => [`@${name}`, attributes[name]])),
    ...(text && { "#text": text }),
  };
}
