use super::*;

fn top_speed(playing: &mut Playing) {
    playing.pace = Pace::TopSpeed;
}

#[test]
fn a_frame_that_cannot_be_sent_is_named_once_and_counted_each_time() {
    let mut tagged = plain(0, 1518);
    tagged.bytes[12..14].copy_from_slice(&[0x81, 0]);
    let cooked = FrameBuf { link: LinkType::LINUX_COOKED, ..plain(0, 60) };
    let frames = [plain(0, 1514), plain(0, 1515), tagged, plain(0, 13), cooked];
    let rig = Rig::new(frames, |playing| playing.loops = 2);
    let (sent, played) = rig.run();
    assert_eq!(Vec::from_iter(sent.iter().map(|sent| sent.bytes.len())), [1514, 1518, 1514, 1518]);
    assert_eq!((played.sent(), played.failed()), (4, 6));
    let told = [
        "error: frame 2 of 0.pcap is not sent: it has 1515 bytes, and eth0 takes 1514 (its MTU is 1500)",
        "error: frame 4 of 0.pcap is not sent: it has 13 bytes, and so no whole header",
        "error: frame 5 of 0.pcap is not sent: its link type is 113, not Ethernet",
    ];
    assert_eq!(rig.told(), told);
}

#[test]
fn frames_from_segmentation_offload_are_named_with_size_and_limit() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else { return };
    for name in ["bigtcp-80k.pcap", "jumbo-7k.pcap"] {
        let path = std::path::Path::new(&corpus).join("public/formats").join(name);
        let (mut reader, mut frames) = (Reader::open(&path, 0).unwrap(), Vec::new());
        while reader.advance().unwrap() {
            let Item::Frame(frame) = reader.item() else { continue };
            frames.push(FrameBuf::from(&frame));
        }
        let place = frames.iter().position(|frame| frame.bytes.len() > 1518).unwrap();
        let (number, len) = (place + 1, frames[place].bytes.len());
        let rig = Rig::new(frames, top_speed);
        assert!(rig.run().1.failed() > 0);
        let wanted = format!(
            "frame {number} of 0.pcap is not sent: it has {len} bytes, and eth0 takes 1514"
        );
        assert!(rig.told()[0].contains(&wanted), "{:?}", rig.told());
    }
}

#[test]
fn a_jumbo_frame_stays_whole() {
    let rig = Rig { mtu: 9000, ..Rig::new([plain(0, 9014)], top_speed) };
    assert_eq!(rig.each(|sent| sent.bytes.clone()), [plain(0, 9014).bytes]);
}

#[test]
fn a_frame_that_the_capture_cut_is_told_of_or_padded() {
    let cut = || vec![FrameBuf { wire_len: 100, ..plain(0, 60) }; 2];
    let short = Rig::new(cut(), top_speed);
    assert_eq!(short.each(|sent| sent.bytes.len()), [60, 60]);
    assert!(matches!(&short.told()[..], [one] if one.contains("60 of the 100 bytes of frame 1")));
    let padded = Rig::new(cut(), |playing| playing.pad = true);
    assert_eq!(padded.run().0[1].bytes, [plain(0, 60).bytes, vec![0; 40]].concat());
}

#[test]
fn requests_only_leaves_out_results_and_other_traffic() {
    let frames = [plain(0, 60), sinc(7, 0, 1, false), sinc(7, 0, 2, true), sinc(7, 0, 3, false)];
    assert_eq!(
        Rig::new(frames, |playing| playing.requests_only = true).each(|sent| header(sent).seq),
        [1, 3]
    );
}

#[test]
fn sources_take_their_routes_or_are_dealt_by_id() {
    let mut frames: Vec<_> = (0..6).map(|source| sinc(7, source, 0, false)).collect();
    frames.push(FrameBuf { port: 1, ..plain(0, 60) });
    let outlets = |spread, routes: &[(&str, usize)]| {
        let routes = routes.iter().map(|(from, to)| (from.parse().unwrap(), *to)).collect();
        Rig::new(frames.clone(), |playing| (playing.spread, playing.routes) = (spread, routes))
            .each(|sent| sent.outlet)
    };
    assert_eq!(outlets(2, &[]), [0, 1, 0, 1, 0, 1, 0]);
    assert_eq!(outlets(1, &[("1", 1), ("1-3", 2), ("port:1", 2)]), [0, 1, 2, 2, 0, 0, 2]);
    assert_eq!(
        outlets(1, &[("10.0.1.4-10.0.1.9", 2), ("02:00:00:00:01:00", 1)]),
        [1, 0, 0, 0, 2, 2, 0]
    );
    for wrong in ["", "3-1", "65536", "port:", "eth0", "10.0.1.9-10.0.1.4"] {
        assert!(wrong.parse::<Selector>().is_err(), "{wrong}");
    }
}

#[test]
fn each_loop_goes_on_with_its_groups_numbers_and_right_checksums() {
    let pass = |low: u32, high: u32| {
        let wrapping = [(7, 0, high), (7, 1, high.wrapping_sub(1)), (7, 0, high.wrapping_add(1))];
        wrapping
            .into_iter()
            .chain([(8, 0, low)])
            .map(|(group, source, seq)| sinc(group, source, seq, false))
    };
    let rig =
        Rig::new(pass(5, u32::MAX), |playing| (playing.loops, playing.advance_seq) = (3, true));
    let wanted = pass(5, u32::MAX).chain(pass(6, 2)).chain(pass(7, 5)).map(|frame| frame.bytes);
    assert_eq!(rig.each(|sent| sent.bytes.clone()), Vec::from_iter(wanted));
}

#[test]
fn threads_share_the_flows_and_keep_each_in_order() {
    let frames = (0..3000).flat_map(|seq| (0..6).map(move |source| sinc(7, source, seq, false)));
    let rig = Rig::new(frames, |playing| (playing.pace, playing.threads) = (Pace::TopSpeed, 3));
    let sent = rig.each(|sent| (header(sent), sent.thread));
    for source in 0..6 {
        let own = sent.iter().filter(|(header, _)| header.source == source);
        let wanted = (0..3000).map(|seq| (seq, usize::from(source) % 3));
        assert!(own.map(|(header, thread)| (header.seq, *thread)).eq(wanted));
    }
    assert_eq!(rig.told(), [""; 0]);

    let one_flow = Rig::new(at(&[0, 1]), |playing| playing.threads = 2);
    assert_eq!(one_flow.each(|sent| sent.thread), [0, 0]);
    assert!(one_flow.told()[0].contains("1 flow"));
}

#[test]
fn many_loops_at_top_speed_send_each_frame_as_often_as_asked() {
    // A round holds a few thousand passes of the first, and a part of one of the second.
    for (count, loops, limit, frames) in [
        (5, 6000, None, 30_000),
        (5, 0, Some(25_003), 25_003),
        (12_000, 3, None, 36_000),
        (12_000, 9, Some(24_000), 24_000),
    ] {
        for (preload, threads) in [(false, 1), (true, 2)] {
            let pass = (0..count).map(|seq| sinc(7, seq as u16 % 2, seq, false));
            let rig = Rig::new(pass, |playing| {
                (playing.pace, playing.loops, playing.limit) = (Pace::TopSpeed, loops, limit);
                (playing.preload, playing.threads) = (preload, threads);
            });
            let sent = rig.each(|sent| (sent.thread, header(sent).seq));
            for thread in 0..threads {
                let own = sent.iter().filter(|sent| sent.0 == thread).map(|sent| sent.1);
                let all = (0..count).cycle().take(frames);
                assert!(
                    own.eq(all.filter(|&seq| seq as usize % threads == thread)),
                    "{count} {loops}"
                );
            }
        }
    }
}
