//! Tells CUDA's names from a user's members, namespaced names and variables of the same spelling.
//!
//! It follows scopes and recognises declarations by their neighbouring tokens, within one file.

use rustc_hash::FxHashMap;

use super::brackets::Brackets;
use super::lexer::{Kind, Tokens};
use crate::names::{self, Name};

/// A name is looked up in this many enclosing scopes, which keeps the time linear.
const LOOKUP_DEPTH: usize = 64;

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum Owner<'a> {
    /// A class or namespace, which can be entered again.
    Named(&'a [u8]),
    /// Any other scope, by the index of its brace.
    Unnamed(usize),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Holds {
    #[default]
    Statements,
    Members,
    Enumerators,
    Globals,
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    /// `None` where declarations are global, and so clash with CUDA's and must follow them.
    owner: Option<Owner<'a>>,
    holds: Holds,
}

/// What has been seen since the last `;` or brace.
#[derive(Default)]
struct Statement<'a> {
    /// What a brace would open, and its name.
    opens: Holds,
    name: Option<&'a [u8]>,
    is_plain_enum: bool,
    is_typedef: bool,
    /// Past an `=`, or declaring something that lives elsewhere.
    declares_nothing: bool,
    parentheses: usize,
}

struct Walk<'a, 'b> {
    tokens: &'b Tokens<'a>,
    brackets: &'b Brackets,
    scopes: Vec<Scope<'a>>,
    statement: Statement<'a>,
    /// The number of scopes at each open `#if`.
    conditionals: Vec<usize>,
}

/// The tokens that mean a name of the tables, in order.
pub fn cuda_names(tokens: &Tokens, brackets: &Brackets) -> Vec<(usize, &'static Name)> {
    let word = |index| (tokens.kind(index) == Kind::Word).then(|| tokens.text(index));
    let known = |index| Some((index, names::identifier(word(index)?)?));
    let candidates: Vec<_> = (0..tokens.len()).filter_map(known).collect();

    // A member is in scope before its declaration, so declarations are gathered first.
    let mut declared = FxHashMap::default();
    Walk::visit(tokens, brackets, &candidates, |walk, index, name| {
        if let Some((owner, is_type)) = walk.declaration(index, name) {
            declared.insert((owner, name.cuda), is_type);
        }
    });
    let mut found = Vec::new();
    Walk::visit(tokens, brackets, &candidates, |walk, index, name| {
        let hidden_by = |owner| match declared.get(&(owner, name.cuda)) {
            Some(true) => true,
            Some(false) => !walk.needs_cuda_meaning(index, name),
            None => false,
        };
        let is_cudas = walk.qualified(index).unwrap_or_else(|| {
            declared.is_empty() || tokens.in_directive(index) || !walk.owners().any(hidden_by)
        });
        if is_cudas {
            found.push((index, name));
        }
    });
    found
}

impl<'a, 'b> Walk<'a, 'b> {
    fn visit(
        tokens: &'b Tokens<'a>,
        brackets: &'b Brackets,
        candidates: &[(usize, &'static Name)],
        mut visit: impl FnMut(&Self, usize, &'static Name),
    ) {
        let (scopes, statement, conditionals) = Default::default();
        let mut walk = Self {
            tokens,
            brackets,
            scopes,
            statement,
            conditionals,
        };
        let mut done = 0;
        for &(index, name) in candidates {
            (done..index).for_each(|index| walk.step(index));
            done = index;
            visit(&walk, index, name);
        }
    }

    fn scope(&self) -> Scope<'a> {
        let global = Scope {
            owner: None,
            holds: Holds::Globals,
        };
        self.scopes.last().copied().unwrap_or(global)
    }

    fn owners(&self) -> impl Iterator<Item = Owner<'a>> {
        let scopes = self.scopes.iter().rev().take(LOOKUP_DEPTH);
        let entering = self
            .statement
            .name
            .filter(|_| self.statement.opens == Holds::Statements);
        scopes
            .filter_map(|scope| scope.owner)
            .chain(entering.map(Owner::Named))
    }

    fn step(&mut self, index: usize) {
        let tokens = self.tokens;
        if tokens.in_directive(index) {
            return self.step_in_directive(index);
        }
        let scope = self.scope();
        let statement = &mut self.statement;
        match tokens.text(index) {
            b"{" => {
                let Statement {
                    opens,
                    name,
                    is_plain_enum,
                    ..
                } = std::mem::take(statement);
                let owner = match name {
                    _ if is_plain_enum || opens == Holds::Globals => scope.owner,
                    Some(name) => Some(Owner::Named(name)),
                    None => Some(Owner::Unnamed(index)),
                };
                self.scopes.push(Scope {
                    owner,
                    holds: opens,
                });
            }
            b"}" => {
                self.scopes.pop();
                *statement = Statement::default();
            }
            b";" => *statement = Statement::default(),
            b"(" if matches!(
                tokens.before(index, 1),
                b"alignas" | b"__align__" | b"__attribute__"
            ) || statement.parentheses > 0 =>
            {
                statement.parentheses += 1
            }
            b"(" => {
                // The body of `Class::function(...)` sees the members of the class.
                let is_method =
                    scope.holds != Holds::Statements && tokens.before(index, 2) == b"::";
                if is_method || statement.opens != Holds::Statements {
                    let class = index.wrapping_sub(3);
                    let class = self
                        .brackets
                        .partner(class)
                        .map_or(class, |open| open.wrapping_sub(1));
                    statement.name = is_method.then(|| tokens.text(class));
                }
                (statement.opens, statement.is_plain_enum) = (Holds::Statements, false);
                statement.parentheses = 1;
            }
            b")" => statement.parentheses = statement.parentheses.saturating_sub(1),
            _ if statement.parentheses > 0 => {}
            b"=" => {
                *statement = Statement {
                    declares_nothing: true,
                    ..Statement::default()
                }
            }
            b"extern" if tokens.text(index + 2) == b"{" => statement.opens = Holds::Globals,
            b"namespace" if tokens.text(index + 1) == b"{" => statement.opens = Holds::Globals,
            b"extern" | b"friend" => statement.declares_nothing = true,
            b"typedef" => statement.is_typedef = true,
            b"class" | b"struct" if tokens.before(index, 1) == b"enum" => {
                statement.is_plain_enum = false
            }
            b"enum" => (statement.opens, statement.is_plain_enum) = (Holds::Enumerators, true),
            b"class" | b"struct" | b"union" | b"namespace" => {
                (statement.opens, statement.name) = (Holds::Members, None)
            }
            word if statement.opens == Holds::Members
                && statement.name.is_none()
                && tokens.is_name(index)
                && matches!(tokens.text(index + 1), b"{" | b":" | b"<" | b"final") =>
            {
                statement.name = Some(word)
            }
            _ => {}
        }
    }

    /// Two branches often open the same brace; only the last one counts.
    fn step_in_directive(&mut self, index: usize) {
        if self.tokens.kind(index) != Kind::Directive {
            return;
        }
        match self.tokens.text(index + 1) {
            b"if" | b"ifdef" | b"ifndef" => self.conditionals.push(self.scopes.len()),
            b"else" | b"elif" => self
                .scopes
                .truncate(*self.conditionals.last().unwrap_or(&usize::MAX)),
            b"endif" => drop(self.conditionals.pop()),
            _ => {}
        }
    }

    /// If the token declares something of the user's: its owner, and whether it is a type.
    fn declaration(&self, index: usize, name: &Name) -> Option<(Owner<'a>, bool)> {
        let (tokens, statement, scope) = (self.tokens, &self.statement, self.scope());
        if tokens.in_directive(index) {
            return None;
        }
        let (before, after) = (tokens.before(index, 1), tokens.text(index + 1));
        let follows_name = tokens.is_name(index.wrapping_sub(1));
        let (declares, is_type) = match (scope.holds, before, after) {
            (Holds::Enumerators, ..) => (matches!(before, b"{" | b"," | b""), false),
            _ if statement.declares_nothing => return None,
            (Holds::Members, b"*", b")") => (
                tokens.before(index, 2) == b"(" && tokens.text(index + 2) == b"(",
                statement.is_typedef,
            ),
            _ if statement.parentheses > 0 => return None,
            (_, b"struct" | b"class" | b"union" | b"enum", b"{" | b":") | (_, b"using", b"=") => {
                (true, true)
            }
            (Holds::Members, _, b"(") if name.is_type() => return None,
            (Holds::Members, _, b"(" | b";" | b"=" | b"[" | b"," | b"{" | b":") => {
                let follows_decltype = before == b")" && after != b"(";
                (
                    follows_name || follows_decltype || matches!(before, b"*" | b"&" | b">"),
                    statement.is_typedef,
                )
            }
            (Holds::Statements, b"*", b"=" | b";") => (name.is_type(), statement.is_typedef),
            (Holds::Statements, _, b";" | b"=" | b",") => (follows_name, statement.is_typedef),
            _ => return None,
        };
        Some((scope.owner.filter(|_| declares)?, is_type))
    }

    /// Uses that a variable of the same name does not hide, as in `cudaArray *cudaArray`.
    fn needs_cuda_meaning(&self, index: usize, name: &Name) -> bool {
        let tokens = self.tokens;
        let is_declarator =
            tokens.kind(index + 1) == Kind::Word || matches!(tokens.text(index + 1), b"*" | b"&");
        let in_decltype = (2..=3).any(|distance| tokens.before(index, distance) == b"decltype");
        (name.is_type() && is_declarator) || (in_decltype && tokens.text(index + 1) == b")")
    }

    /// Whether the token is CUDA's, if what stands before it settles that.
    fn qualified(&self, index: usize) -> Option<bool> {
        let (tokens, qualifier) = (self.tokens, index.wrapping_sub(2));
        match tokens.before(index, 1) {
            b"." => Some(false),
            // A trailing return type, unless it is a member of a call's result.
            b"->" => {
                let is_type = names::identifier(tokens.text(index)).is_some_and(Name::is_type);
                let after = tokens.text(index + 1);
                let ends_head = matches!(after, b"{" | b"*" | b"override")
                    || self.scope().holds != Holds::Statements;
                let follows_head = matches!(
                    tokens.text(qualifier),
                    b")" | b"const" | b"noexcept" | b"mutable"
                );
                Some(is_type && follows_head && ends_head)
            }
            b"::" if tokens.is_name(qualifier) => Some(
                names::identifier(tokens.text(qualifier))
                    .is_some_and(|it| it.is_type() && it.cuda != "cub"),
            ),
            b"::" => {
                Some(tokens.text(qualifier) != b">" || self.brackets.partner(qualifier).is_none())
            }
            _ => None,
        }
    }
}
