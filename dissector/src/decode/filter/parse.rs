//! The grammar: `or` binds least, then `and`, then `not`.

use super::constant::Constant;
use super::token::{Kind as TokenKind, Token, split};
use super::{Mistake, Node, Operand, Quantifier, Relation, Test};
use crate::decode::catalog::{Catalog, Kind};

/// Bounds the stack. Chains of `and` and `or` are flat, and can be of any length.
const DEEPEST: usize = 64;

const RELATIONS: [(&str, Quantifier, Relation); 9] = [
    ("==", Quantifier::Any, Relation::Equal),
    ("===", Quantifier::All, Relation::Equal),
    ("!=", Quantifier::All, Relation::Unequal),
    ("!==", Quantifier::Any, Relation::Unequal),
    ("<", Quantifier::Any, Relation::Less),
    ("<=", Quantifier::Any, Relation::AtMost),
    (">", Quantifier::Any, Relation::Greater),
    (">=", Quantifier::Any, Relation::AtLeast),
    ("contains", Quantifier::Any, Relation::Contains),
];

/// Also gives the fields that the filter names.
pub fn parse(filter: &str, catalog: &Catalog) -> Result<(Node, Vec<usize>), Mistake> {
    let mut parser = Parser { tokens: split(filter)?, at: 0, depth: 0, catalog, named: Vec::new() };
    let root = parser.any()?;
    match parser.peek() {
        Token { kind: TokenKind::End, .. } => Ok((root, parser.named)),
        Token { text: ")", .. } => Err(parser.mistake("this bracket closes nothing")),
        _ => Err(parser.mistake("expected a comparison, `and` or `or`")),
    }
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    catalog: &'a Catalog,
    named: Vec<usize>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at]
    }

    fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.peek().place.clone(), message)
    }

    fn take(&mut self, sign: &str) -> bool {
        let is_there = self.peek().kind == TokenKind::Sign && self.peek().text == sign;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, sign: &str) -> Result<(), Mistake> {
        if self.take(sign) { Ok(()) } else { Err(self.mistake(format!("expected `{sign}`"))) }
    }

    fn any(&mut self) -> Result<Node, Mistake> {
        self.chain("||", Self::all, Node::Any)
    }

    fn all(&mut self) -> Result<Node, Mistake> {
        self.chain("&&", Self::term, Node::All)
    }

    fn chain(
        &mut self,
        sign: &str,
        part: fn(&mut Self) -> Result<Node, Mistake>,
        join: fn(Vec<Node>) -> Node,
    ) -> Result<Node, Mistake> {
        let mut parts = vec![part(self)?];
        while self.take(sign) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn term(&mut self) -> Result<Node, Mistake> {
        if self.depth > DEEPEST {
            return Err(self.mistake(format!("this is nested more than {DEEPEST} deep")));
        }
        self.depth += 1;
        let node = if self.take("!") {
            Node::Not(Box::new(self.term()?))
        } else if self.take("(") {
            let inner = self.any()?;
            self.expect(")")?;
            inner
        } else {
            self.test()?
        };
        self.depth -= 1;
        Ok(node)
    }

    fn test(&mut self) -> Result<Node, Mistake> {
        let field = self.field()?;
        let mask = self.mask(field)?;
        let node = |quantifier, test| Node::Test { field, mask, quantifier, test };
        let sign = self.peek().place.clone();
        if let Some(&(_, quantifier, relation)) = RELATIONS.iter().find(|row| self.take(row.0)) {
            let entry = &self.catalog[field];
            if relation == Relation::Contains && !matches!(entry.kind, Kind::Bytes | Kind::Text) {
                let message = format!("`{}` is neither text nor bytes", entry.name);
                return Err(Mistake::new(sign, message));
            }
            return Ok(node(quantifier, Test::Compare(relation, self.operand(field)?)));
        }
        let is_negated = self.take("!");
        if is_negated || self.peek().text == "in" {
            self.expect("in")?;
            let member = node(Quantifier::Any, Test::Within(self.set(field)?));
            return Ok(if is_negated { Node::Not(Box::new(member)) } else { member });
        }
        let nonzero = Test::Compare(Relation::Unequal, Operand::Constant(Constant::Integer(0)));
        Ok(node(Quantifier::Any, if mask.is_some() { nonzero } else { Test::Present }))
    }

    fn field(&mut self) -> Result<usize, Mistake> {
        let Token { kind, text, .. } = self.peek();
        if *kind != TokenKind::Word || text.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.mistake("expected a field or a protocol"));
        }
        let field = self.catalog.find(text).map_err(|unknown| self.mistake(unknown))?;
        self.named.push(field);
        self.at += 1;
        Ok(field)
    }

    fn mask(&mut self, field: usize) -> Result<Option<u64>, Mistake> {
        let (entry, sign) = (&self.catalog[field], self.peek().place.clone());
        if !self.take("&") {
            return Ok(None);
        }
        if !entry.kind.is_numeric() {
            let message = format!("`{}` is no integer; to join tests, write `&&`", entry.name);
            return Err(Mistake::new(sign, message));
        }
        let place = self.peek().place.clone();
        match self.constant(field)? {
            Constant::Integer(mask) => Ok(Some(mask as u64)),
            _ => Err(Mistake::new(place, "a mask is an integer")),
        }
    }

    fn operand(&mut self, field: usize) -> Result<Operand, Mistake> {
        let mistake = match self.constant(field) {
            Ok(constant) => return Ok(Operand::Constant(constant)),
            Err(mistake) => mistake,
        };
        let place = self.peek().place.clone();
        let other = self.field().map_err(|_| mistake)?;
        let (left, right) = (&self.catalog[field], &self.catalog[other]);
        if !left.kind.compares_with(right.kind) {
            let message = format!("`{}` cannot be compared with `{}`", left.name, right.name);
            return Err(Mistake::new(place, message));
        }
        Ok(Operand::Field(other))
    }

    fn constant(&mut self, field: usize) -> Result<Constant, Mistake> {
        let entry = &self.catalog[field];
        let constant = match &self.peek().kind {
            TokenKind::Word => Constant::parse(self.peek().text, false, entry),
            TokenKind::Quoted(text) => Constant::parse(text, true, entry),
            _ => Err("expected a value".into()),
        };
        let constant = constant.map_err(|message| self.mistake(message))?;
        self.at += 1;
        Ok(constant)
    }

    /// The first and last value of each member.
    fn set(&mut self, field: usize) -> Result<Vec<(Constant, Constant)>, Mistake> {
        self.expect("{")?;
        let mut members = Vec::new();
        loop {
            let first = self.constant(field)?;
            let last = if self.take("..") { self.constant(field)? } else { first.clone() };
            members.push((first, last));
            if !self.take(",")
                && !matches!(self.peek().kind, TokenKind::Word | TokenKind::Quoted(_))
            {
                return self.expect("}").map(|()| members);
            }
        }
    }
}
