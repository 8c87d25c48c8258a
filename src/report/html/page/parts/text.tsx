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

/** One click selects all of it. A line does not break at the hyphen of a flag. */
export function Command({ text }: { text: string }): VNode {
  return (
    <pre class="command">
      {text
        .split(/((?<!\S)--[\w-]+)/)
        .map((part, index) => (index % 2 ? <span key={index}>{part}</span> : part))}
    </pre>
  );
}

/** As a terminal has it: sentences, and indented lines that are to be read or copied as they are. */
export function Instructions({ text }: { text: string }): VNode {
  return (
    <>
      {text.split(/((?:^ {2}.*\n?)+)/m).map((part, index) =>
        index % 2 ? (
          <Command key={index} text={part.replace(/^ {2}/gm, "").trimEnd()} />
        ) : (
          part.trim() && (
            <p key={index}>
              <Advice text={part.trim()} />
            </p>
          )
        ),
      )}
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
