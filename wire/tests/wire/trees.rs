//! The trees of a setup.

use sinckit_wire::Setup;

fn parse(text: &str) -> Result<Setup, String> {
    Setup::parse("lab.yaml", text.as_bytes()).map_err(|error| error.to_string())
}

fn with_tree(nodes: &str, rest: &str) -> Result<Setup, String> {
    parse(&format!("groups:\n  7:\n    sources: [0, 1, 2]\n    tree: {{{nodes}}}\n{rest}"))
}

#[test]
fn a_bad_tree_is_refused_with_its_line() {
    let hosts = "topology: {nodes: {leaf: {}, h: {kind: host}}}";
    for (nodes, rest, words) in [
        ("a: {children: []}", "", "at least one of `children`"),
        ("a: {id: 9}", "", "children"),
        ("a: {id: 1, children: [0]}", "", "one of the group's `sources`"),
        ("a: {id: 9, children: [0]}, b: {id: 9, children: [1]}", "", "`a` has the `id` 9 too"),
        ("a: {children: [0]}, b: {children: [1]}", "", "only the root has no `id`"),
        ("a: {id: 9, children: [0]}, b: {children: [0, 9]}", "", "0 is a child of `a` too"),
        ("a: {id: 9, children: [9]}", "", "below itself"),
        ("a: {id: 9, children: [8]}, b: {id: 8, children: [9]}", "", "below itself"),
        ("a: {id: 65536, children: [0]}", "", "65536"),
        ("a: {children: [0], parent: b}", "", "parent"),
        ("h: {children: [0]}", hosts, "a tree's nodes are switches"),
        ("laef: {children: [0]}", hosts, "`leaf`"),
    ] {
        let error = with_tree(nodes, rest).unwrap_err();
        assert!(error.starts_with("lab.yaml:4") && error.contains(words), "{nodes}: {error}");
    }
}

#[test]
fn the_device_is_a_node_of_a_tree_where_the_topology_has_none() {
    let nodes = "leaf: {id: 9, children: [0, 1]}, root: {children: [9, 2]}";
    assert_eq!(with_tree(nodes, "").unwrap().sole_switch(), None);
    assert_eq!(with_tree(nodes, "topology: {device: root}").unwrap().sole_switch(), Some("root"));
    assert!(with_tree(nodes, "topology: {device: rot}").unwrap_err().contains("`root`"));
    assert!(parse("topology: {device: root}").unwrap_err().contains("root"));
}

#[test]
fn a_partial_stands_for_the_hosts_below_its_node() {
    let nodes = "a: {id: 8, children: [0, 1]}, b: {id: 9, children: [8, 2]}, c: {children: [9]}";
    let setup = with_tree(nodes, "").unwrap();
    assert_eq!(setup.sources_below(7, 8), Some([0, 1].into()));
    assert_eq!(setup.sources_below(7, 9), Some([0, 1, 2].into()));
    assert_eq!((setup.sources_below(7, 2), setup.sources_below(6, 9)), (None, None));
    assert_eq!(parse(&setup.to_yaml()).unwrap(), setup);
}
