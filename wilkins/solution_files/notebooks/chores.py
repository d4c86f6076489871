"""The calls by which a notebook looks after Colab, or shows its work. No solution needs them."""

import ast
import re

CHORE = re.compile(
    r"(?:drive|gdown|files|subprocess|shutil|sys\.path|plt)\..*|get_ipython\(.*|os\.system|urlretrieve"
    r"|(?:.*\.)?(?:chdir|mkdir|makedirs|extractall|save|savez|savez_compressed|to_csv|to_pickle|evaluate)"
)
LENT_MODEL = "Interactor._model"  # the organisers convert theirs, and ours has its precision already


class WithoutChores(ast.NodeTransformer):
    """Also those within a loop or a branch. A function's own are its business."""

    def __init__(self) -> None:
        self.found_any = False

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        is_chore = isinstance(node.value, ast.Call) and CHORE.fullmatch(ast.unparse(node.value.func))
        return self._dropped(node) if is_chore else node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        return self._dropped(node) if ast.unparse(node.targets[0]) == LENT_MODEL else node

    def visit_FunctionDef(self, node: ast.stmt) -> ast.stmt:
        return node

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef

    def _dropped(self, node: ast.stmt) -> ast.stmt:
        self.found_any = True
        return ast.copy_location(ast.Pass(), node)
