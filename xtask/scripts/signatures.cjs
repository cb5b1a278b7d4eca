// Prints, as JSON, what the TypeScript compiler finds outside function bodies in each file named.
const ts = require("typescript");

/**
 * The tokens of `node` that start before `end`, with nothing between them.
 * @param {ts.Node} node
 * @param {number} end
 * @returns {string}
 */
function tokens(node, end) {
  if (ts.isJSDoc(node) || node.getStart() >= end) return "";
  return ts.isToken(node) ? node.getText() : node.getChildren().map((it) => tokens(it, end)).join("");
}

/** @param {string} path */
function signatures(path) {
  /** @type {{functions: string[], members: string[]}} */
  const found = { functions: [], members: [] };
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (!ts.isFunctionLike(node) || ts.isTypeNode(node) || ts.isIndexSignatureDeclaration(node)) {
      if (!ts.isBlock(node)) ts.forEachChild(node, visit);
      return;
    }
    const isBound = ts.isVariableDeclaration(node.parent) || ts.isPropertyDeclaration(node.parent);
    const end = "body" in node && node.body ? node.body.getStart() : node.end;
    const isMember = ts.isInterfaceDeclaration(node.parent) || ts.isTypeLiteralNode(node.parent);
    (isMember ? found.members : found.functions).push(tokens(isBound ? node.parent : node, end));
  };
  visit(ts.createSourceFile(path, ts.sys.readFile(path) ?? "", ts.ScriptTarget.Latest, true));
  return found;
}

ts.sys.write(JSON.stringify(ts.sys.args.map(signatures)));
