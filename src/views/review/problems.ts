import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { clip } from '../../platform/text';
import type { Repositories } from '../repositories/repositories';
import { inert } from '../ui/plain-text';
import { type Remark, remarksIn } from './remarks';

/** The editor cuts a range short at the end of its line. */
const WHOLE_LINE = 10_000;

/** Keeps the findings that have a place in the Problems view. */
export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('tower');
  private readonly inTurn = pLimit(1);
  private shown = '[]';

  constructor(private readonly repositories: Repositories) {}

  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const lists = this.repositories.all.flatMap(({ overview, checkout }) =>
        overview ? remarksIn(overview, checkout) : [],
      );
      const remarks = (await Promise.all(lists)).flat();
      const fingerprint = JSON.stringify(remarks);
      if (fingerprint === this.shown) return;
      this.shown = fingerprint;
      this.collection.clear();
      this.collection.set(remarks.map((remark) => [vscode.Uri.file(remark.path), [diagnosticOf(remark)]]));
    });
  }

  dispose(): void {
    this.collection.dispose();
  }
}

function diagnosticOf({ line = 1, text, level, code }: Remark): vscode.Diagnostic {
  const row = Math.max(0, line - 1);
  const range = new vscode.Range(row, 0, row, WHOLE_LINE);
  const diagnostic = new vscode.Diagnostic(range, inert(clip(text, 1000)), vscode.DiagnosticSeverity[level]);
  return Object.assign(diagnostic, { source: 'Tower', code });
}
