// Small pieces of running text.

import type { ComponentChildren, VNode } from "preact";
import type { Report } from "../../schema.js";
import { placeOf } from "../words.js";

export function InlineCode({ of }: { of: string | undefined }): VNode | null {
  return of ? <code>{of}</code> : null;
}

/** Lackmus writes commands between backticks. */
export function Advice({ text }: { text: string }): VNode {
  return (
    <>
      {text
        .split(/`([^`\n]+)`/)
        .map((part, index) => (index % 2 ? <InlineCode key={index} of={part} /> : part))}
    </>
  );
}

export function NoteList({ notes }: { notes: string[] }): VNode {
  return (
    <>
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
    </>
  );
}

export function Problems({ problems }: Pick<Report, "problems">): VNode {
  return (
    <>
      {problems.map((problem, index) => (
        <p key={index} class="problem">
          <InlineCode of={placeOf(problem)} /> {problem.message}
          <span class="note">
            Fix: <Advice text={problem.fix} />
          </span>
        </p>
      ))}
    </>
  );
}

export function FactList({ facts }: { facts: (readonly ComponentChildren[])[] }): VNode {
  return (
    <dl class="facts">
      {facts.map(([name, value], index) => (
        <div key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
