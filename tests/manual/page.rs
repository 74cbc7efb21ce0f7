//! The parts of a Markdown page that can be wrong.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;
use std::path::{Path, PathBuf};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub headings: Vec<String>,
    /// The targets of links and images.
    pub links: Vec<String>,
    /// Code within a line.
    pub spans: Vec<String>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub language: String,
    pub text: String,
}

impl Page {
    /// `path` is absolute, or from the project's root.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = Path::new(ROOT).join(path);
        Self { path: path.clone(), ..Self::parse(&fs::read_to_string(path).unwrap()) }
    }

    pub fn parse(markdown: &str) -> Self {
        let mut page = Self::default();
        // The text since the latest heading or block began.
        let mut text = String::new();
        let mut language = String::new();
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(name) => name.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { language: language.clone(), text: text.clone() });
                }
                Event::Text(more) => text.push_str(&more),
                Event::Code(span) => {
                    text.push_str(&span);
                    page.spans.push(span.into_string());
                }
                _ => {}
            }
        }
        page
    }

    pub fn name(&self) -> String {
        self.path.strip_prefix(ROOT).unwrap_or(&self.path).display().to_string()
    }
}

pub fn whole_manual() -> Vec<Page> {
    let mut pages = vec![Page::read("README.md")];
    pages.extend(pages_under("docs"));
    pages.extend(pages_under("captures"));
    pages
}

pub fn pages_under(folder: impl AsRef<Path>) -> Vec<Page> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            pages.extend(pages_under(path));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(Page::read(path));
        }
    }
    pages
}
