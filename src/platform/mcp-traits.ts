/** What an MCP client is told of a tool beyond what its model reads. A host of an earlier release gives neither. */
export interface McpTraits {
  annotations?: {
    title: string;
    readOnlyHint: boolean;
    destructiveHint: boolean;
    idempotentHint: boolean;
    openWorldHint: boolean;
  };
  outputSchema?: { type: 'object'; properties: Record<string, object>; required: string[] };
}
