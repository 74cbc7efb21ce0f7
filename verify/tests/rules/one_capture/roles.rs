//! One capture around a proxy, a node of a tree, or hosts.

use super::mirror::Mirror;
use sinckit_wire::Role;

fn playing(role: Role) -> Mirror {
    Mirror::full("").with(|it| it.role = role)
}

fn node(name: &str, capture: &str) -> Mirror {
    Mirror::with_setup(&format!(
        "{{capture: {{{capture}}}, topology: {{device: {name}}}, groups: {{7: {{sources: [1, 2, 3],
            tree: {{leaf: {{id: 100, children: [1, 2]}}, root: {{children: [100, 3]}}}}}}}}}}"
    ))
}

#[test]
fn the_tunnel_tells_a_proxy_s_input_from_its_output() {
    playing(Role::IngressProxy).reads(
        "p p.nsh            => pass 1/1
         p.nsh p@5          => pass 1/1
         .l p.nsh p@5       => pass 1/1
         P.nsh P@5          => pass 1/1
         .l P P@5.nsh       => pass 1/1
         p p.nsh.stale      => fail 1/1 proxy.encap
         p p@500.mac9       => fail 1/1 proxy.encap | note: (0 of them
         a b a.nsh b.nsh    => pass 2/2
         p p.nsh .d p p.nsh => pass 2/2
         P                  => fail 1/0 sinc.lost
         p p.nsh; p p@500   => fail 2/2 proxy.encap",
    );
    playing(Role::EgressProxy).reads(
        "P P@5.nsh    => pass 1/1
         .l P.nsh P@5 => pass 1/1",
    );
}

#[test]
fn a_changed_output_waits_for_the_inputs_of_its_own_moment() {
    Mirror::full("view: switch")
        .with(|it| it.role = Role::IngressProxy)
        .reads("p.nsh.renamed.out p@0.in => fail 1/1 proxy.encap");
    Mirror::full("view: switch")
        .with(|it| (it.role, it.one_clock) = (Role::IngressProxy, false))
        .reads("3x p.nsh.out p@500.in; p.nsh.renamed.out p@500.in => fail 4/4 proxy.encap");
}

#[test]
fn a_packet_with_d_is_a_host_s_unless_it_answers_a_request() {
    playing(Role::Host).reads(
        "p P => pass 1/1
         P => fail 1/0 host.done-clear
         2x p P; P => fail 3/2 host.done-clear
         p P; 2x P => inconclusive 3/1 host.done-clear?*2 | some results lack their source's request
         p.in P.out; Q.out => pass 1/2 | some results lack",
    );
    playing(Role::Host).open().reads(
        "- P@60000; +99ms p P; p P => pass 2/3
         - P@60001; +99ms p P; p P => fail 3/2 host.done-clear
         P                         => fail 1/0 host.done-clear",
    );
    let unsure = playing(Role::Host).with(|it| it.one_clock = false);
    assert_eq!(unsure.judge("3x p P@20ms").warnings, [""; 0], "no other clock is looked for");
}

#[test]
fn a_partial_comes_out_and_its_answer_goes_in() {
    node("leaf", "all_ports: true").reads(
        "a b s                      => pass 2/1
         .l a b s.src77 S@20.src77 A B => pass 3/3
         a b s a@500 s              => pass 3/2
         a b s s@500                => fail 2/2 sinc.spurious
         a b s s                    => inconclusive 2/1 | 0 requests and 1 output
         a b s.d                    => fail 2/1 batch.complete
         a b s S@500.dst2           => fail 2/2 batch.complete
         a b s c c@500              => pass 3/2
         a b s c                    => fail 3/1 sinc.lost
         a b s a@500                => inconclusive 3/1 | 1 contribution that
         .l a b s S@20 A B          => pass 3/3
         .l a b s S@300ms A B       => pass 3/3
         .l a b s a@500 s S@900 A B => pass 4/4
         .l a b s S@20 A            => fail 3/2 sinc.loopback
         .l a b s                   => pass 2/1",
    );
    node("leaf", "").reads(
        "a b s             => pass 2/1
         .l a b s S@20 A B => pass 3/3",
    );
    node("leaf", "all_ports: true, view: switch")
        .reads(".l a.in b.in s.src77.out S@20.src77.in A.out B.out => pass 3/3");
    node("root", "all_ports: true").reads(
        "c s S              => pass 2/1
         .l c s S C         => pass 2/2
         c s S s@500.mac9 S => pass 3/2
         c s S c@500.mac9   => fail 2/2 batch.once",
    );
}

#[test]
fn a_result_that_is_seen_twice_on_its_way_down_needs_directions() {
    node("leaf", "all_ports: true").reads(
        ".l a b s C C@500          => inconclusive 3/2 | a result with L=1 was seen twice
         a b s C C@500             => pass 3/2
         .l a b s S@20 A B c c@500 => pass 4/4",
    );
    node("leaf", "all_ports: true, view: switch")
        .reads(".l a.in b.in s.out C.in C.out => pass 3/2");
    node("leaf", "all_ports: true, switch_macs: ['0a:0a:0a:0a:0a:0a']")
        .reads(".l a b s C.toswitch C.fromswitch => pass 3/2");
    node("leaf", "all_ports: true")
        .with(|it| it.role = Role::Destination)
        .reads(".l s c S C => pass 2/2");
}
