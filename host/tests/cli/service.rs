//! `tpca receive` as a service, behind a Mosquitto that each test starts on the loopback address.

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tpca_host::memory::{Heard, Link, Sender};
use tpca_host::packets::{self, Options, Sent};
use tpca_host::{Model, Rate};

use crate::desk::{Desk, FRAMES, assert_says};

const UP: &str = "application/app/device/cam/event/up";

/// A process that is killed when it is dropped.
struct Running(Child);

impl Running {
    /// Runs the last command of a script, and appends what it prints to `NAME.out` and `NAME.err`.
    fn start(desk: &Desk, name: &str, script: &str) -> Self {
        let log = |end| {
            File::options().create(true).append(true).open(desk.path(&format!("{name}.{end}")))
        };
        let mut shell = desk.shell(script);
        shell.stdin(Stdio::piped()).stdout(log("out").unwrap()).stderr(log("err").unwrap());
        Self(shell.spawn().unwrap())
    }

    /// Sends a signal, and returns the exit code.
    fn end(mut self, signal: &str) -> Option<i32> {
        let kill = format!("kill -s {signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let _open = self.0.stdin.take();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// A folder with a broker's settings and a gateway's files.
struct Site {
    desk: Desk,
    port: u16,
}

impl Site {
    fn new(settings: &str) -> Self {
        let desk = Desk::empty();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = format!(
            "user root\npersistence true\nautosave_on_changes true\nautosave_interval 1\n\
             listener {port} 127.0.0.1\n{settings}\n"
        );
        desk.write("mosquitto.conf", settings.as_bytes());
        desk.run("mkdir models; touch gateway.out gateway.err");
        Self { desk, port }
    }

    fn broker(&self) -> Running {
        let script = "PATH=$PATH:/usr/sbin; exec mosquitto -c mosquitto.conf";
        let broker = Running::start(&self.desk, "broker", script);
        self.until("the broker", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
        broker
    }

    fn command(&self, scheme: &str, flags: &str) -> String {
        let url = format!("{scheme}://127.0.0.1:{}", self.port);
        format!("exec tpca receive --models models -o pictures --port 2 --mqtt {url} {flags}")
    }

    /// Starts a gateway, and waits until it has subscribed.
    fn gateway(&self, script: &str) -> Running {
        let connections = || self.desk.text("gateway.err").matches("connected").count();
        let (before, gateway) = (connections(), Running::start(&self.desk, "gateway", script));
        self.until("a connection", || connections() > before);
        gateway
    }

    /// Publishes messages at QoS 1, and returns once the broker has them all.
    fn publish(&self, flags: &str, messages: &[String]) {
        self.desk.write("messages", (messages.join("\n") + "\n").as_bytes());
        let port = self.port;
        self.desk.run(&format!("mosquitto_pub -h 127.0.0.1 -p {port} -q 1 -l {flags} < messages"));
    }

    fn subscriber(&self, flags: &str) -> String {
        format!("mosquitto_sub -h 127.0.0.1 -p {} -q 1 {flags}", self.port)
    }

    fn pictures(&self) -> Vec<String> {
        let names = self.desk.list("pictures/cam").into_iter().filter(|it| it.ends_with(".png"));
        names.map(|name| format!("pictures/cam/{name}")).collect()
    }

    #[track_caller]
    fn assert_pictures_become(&self, sent: &[Sent]) {
        self.until("the pictures", || self.pictures().len() >= sent.len());
        let written: Vec<_> = self.pictures().iter().map(|path| self.desk.load(path)).collect();
        assert!(written.iter().eq(sent.iter().map(|sent| &sent.trial.decoded.picture)));
    }

    #[track_caller]
    fn until(&self, what: &str, mut has_come: impl FnMut() -> bool) {
        let start = Instant::now();
        while !has_come() {
            let log = |name| fs::read_to_string(self.desk.path(name)).unwrap_or_default();
            let is_late = start.elapsed() > Duration::from_secs(120);
            assert!(!is_late, "no sign of {what}:\n{}{}", log("gateway.err"), log("broker.err"));
            sleep(Duration::from_millis(10));
        }
    }
}

/// ChirpStack's event for a frame. Frames are a second apart.
fn event(frame: usize, packet: &[u8]) -> String {
    let time = jiff::Timestamp::from_second(1_798_761_600 + frame as i64).unwrap().to_string();
    let (device, data) = (json!({ "devEui": "cam" }), BASE64_STANDARD.encode(packet));
    json!({ "time": time, "deviceInfo": device, "fCnt": frame, "fPort": 2, "data": data })
        .to_string()
}

/// Pictures in packets of this size, and the events of all those.
fn send(pictures: usize, size: usize) -> (Vec<Sent>, Vec<String>) {
    let send =
        |frame| packets::send(&Model::built_in(), frame, Rate::default(), Options::new(size));
    let sent: Vec<_> = FRAMES.iter().cycle().take(pictures).map(|it| send(it).unwrap()).collect();
    let packets = sent.iter().flat_map(|sent| &sent.packets).enumerate();
    let events = packets.map(|(frame, packet)| event(frame, packet)).collect();
    (sent, events)
}

#[test]
fn each_picture_is_written_once_though_gateway_and_broker_are_killed_at_random() {
    let (site, mut random) = (Site::new("allow_anonymous true"), ChaCha8Rng::seed_from_u64(16));
    let ((sent, events), command) = (send(48, 115), site.command("mqtt", ""));
    let (mut broker, mut gateway) = (site.broker(), site.gateway(&command));
    for (round, events) in events.chunks(events.len().div_ceil(24)).enumerate() {
        // The gateway is held while the broker queues a burst, so that it is killed in mid-work.
        site.desk.run(&format!("kill -s STOP {}", gateway.0.id()));
        site.publish(&format!("-t {UP}"), events);
        site.desk.run(&format!("kill -s CONT {}", gateway.0.id()));
        sleep(Duration::from_micros(random.random_range(0..20_000)));
        if round % 4 == 3 {
            drop(broker);
            broker = site.broker();
        } else {
            drop(gateway);
            gateway = site.gateway(&command);
        }
    }
    site.assert_pictures_become(&sent);
    drop(gateway);
    let status = &site.desk.json("tpca fleet pictures --json")["each"][0];
    let counts = ["pictures", "packets", "lost", "refused"].map(|name| status[name].clone());
    assert_eq!(counts, [sent.len(), events.len(), 0, 0]);
}

#[test]
fn a_camera_with_memory_is_answered_and_its_pictures_are_published() {
    let site = Site::new("allow_anonymous true");
    let command = site.command("mqtt", "--publish cameras");
    let (_broker, mut gateway) = (site.broker(), site.gateway(&command));
    // A lasting session has the broker keep each downlink, as a network server's queue does.
    let server = site.subscriber("-c -i server -t application/app/device/cam/command/down");
    site.desk.run(&format!("{server} -E"));

    let (mut camera, mut sent) = (Sender::new(&Model::day_one(), 4, Link::LORAWAN), Vec::new());
    for (day, frame) in FRAMES[..3].iter().enumerate() {
        sent.push(
            camera.send(frame, Rate::default(), Options::new(51), 86400 * day as u32).unwrap(),
        );
        let events = (100 * day..).zip(&sent[day].packets).map(|(n, packet)| event(n, packet));
        site.publish(&format!("-t {UP}"), &Vec::from_iter(events));
        let message = site.desk.json(&format!("{server} -C 1 -W 120"));
        let downlink = BASE64_STANDARD.decode(message["data"].as_str().unwrap()).unwrap();
        assert_eq!(camera.answer(&downlink), Ok(Heard::Remembered));
        assert_eq!(gateway.end("TERM"), Some(0));
        gateway = site.gateway(&command);
    }
    site.assert_pictures_become(&sent);
    assert!(tpca::stream::uses_memory(&sent[2].trial.stream) && sent[2].bytes() < sent[0].bytes());

    site.desk.run(&site.subscriber("-t cameras/cam/picture -C 1 -W 120 -N > shown.png"));
    assert_eq!(site.desk.load("shown.png"), sent[2].trial.decoded.picture);
    let record: Value = site.desk.json(&site.subscriber("-t cameras/cam/json -C 1 -W 120"));
    assert_eq!(record["picture"], site.pictures()[2]);
    let fleet = site.desk.run("tpca fleet pictures");
    assert_says(&fleet, &["LAST PICTURE", "cam     2027-01-01 00:03:20  3 "]);
}

#[test]
fn nothing_is_acknowledged_while_the_store_cannot_be_written() {
    let (site, (sent, events)) = (Site::new("allow_anonymous true"), send(4, 115));
    // A limit on the size of files fails writes as a full disk does, and can be lifted.
    let command = format!("trap '' XFSZ; {}", site.command("mqtt", ""));
    let _broker = site.broker();
    let halves = events.split_at(events.len() / 2);
    for (round, events) in [halves.0, halves.1].into_iter().enumerate() {
        let gateway = site.gateway(&command);
        let limit =
            |bytes| site.desk.run(&format!("prlimit -p {} --fsize={bytes}:", gateway.0.id()));
        site.desk.run(": > gateway.err");
        limit("2000");
        site.publish(&format!("-t {UP}"), events);
        site.until("an error", || {
            site.desk.text("gateway.err").contains("cannot write to the store")
        });
        // The first gateway is killed, so the broker has to deliver its messages again.
        if round == 1 {
            limit("unlimited");
            site.assert_pictures_become(&sent);
        }
    }
}

#[test]
fn tls_and_the_login_are_checked() {
    let site = Site::new(
        "cafile ca.pem\ncertfile own.pem\nkeyfile own.pem\nrequire_certificate true\n\
         password_file users",
    );
    site.desk.run(
        "new() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
             -nodes -subj /CN=$name -keyout $name.key -out $name.pem \"$@\"; }
         new ca; new stranger
         new own -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 \
             -addext basicConstraints=CA:FALSE
         cat own.key >> own.pem
         mosquitto_passwd -c -b users app@ttn 'open sesame'; echo 'open sesame' > right; echo no > wrong",
    );
    let (_broker, (sent, events)) = (site.broker(), send(1, 115));
    let command = |ca, password| {
        let login = format!("--identity own.pem --user app@ttn --password-file {password}");
        site.command("mqtts", &format!("--ca-file {ca}.pem {login}"))
    };
    site.desk.fails(&command("stranger", "right"), &["invalid peer certificate"]);
    site.desk.fails(&command("ca", "wrong"), &["NotAuthorized"]);
    let _gateway = site.gateway(&command("ca", "right"));
    let login = "--cafile ca.pem --cert own.pem --key own.key -u app@ttn -P 'open sesame'";
    site.publish(&format!("{login} -t {UP}"), &events);
    site.assert_pictures_become(&sent);

    let receive = "tpca receive --models models -o other --mqtt";
    let printed =
        site.desk.exits(1, &format!("{receive} mqtt://me:sesame@127.0.0.1:{}", site.port));
    assert!(printed.err.contains("--password-file") && !printed.err.contains("sesame"));
    site.desk.fails(&format!("{receive} 127.0.0.1:{}", site.port), &["mqtt://HOST"]);
}

#[test]
fn a_signal_loses_none_of_the_packets_that_are_held() {
    let (sent, events) = send(1, 20);
    let (last, others) = events.split_last().unwrap();
    for (signal, code) in [("TERM", Some(0)), ("INT", Some(0)), ("KILL", None)] {
        let (site, command) = (Site::new(""), "exec tpca receive --models models -o pictures");
        let mut gateway = Running::start(&site.desk, "gateway", command);
        writeln!(gateway.0.stdin.as_ref().unwrap(), "{}\nend", others.join("\n")).unwrap();
        // The last line is refused once the lines before it are stored.
        site.until("the warning", || site.desk.text("gateway.err").contains("\"end\""));
        assert_eq!(gateway.0.try_wait().unwrap(), None);
        assert_eq!((gateway.end(signal), site.pictures().len()), (code, 0));

        // It carries on though it cannot warn of the first line.
        site.desk.write("rest", format!("nonsense\n{last}").as_bytes());
        site.desk.run(&format!("{command} < rest 2> /dev/full"));
        site.assert_pictures_become(&sent);
    }
}

#[test]
fn a_store_that_is_damaged_or_of_a_later_version_is_refused_and_left_alone() {
    let (desk, store) = (Site::new("").desk, "pictures/.gateway.redb");
    let receive = "tpca receive --models models -o pictures < /dev/null";
    desk.fails("tpca fleet models", &["not the output folder"]);
    desk.run(receive);
    let mut damaged = desk.read(store);

    let database = redb::Database::open(desk.path(store)).unwrap();
    let (change, settings) =
        (database.begin_write().unwrap(), redb::TableDefinition::new("settings"));
    change.open_table::<&str, u64>(settings).unwrap().insert("version", 2).unwrap();
    change.commit().unwrap();
    drop(database);
    for command in [receive, "tpca fleet pictures"] {
        desk.fails(command, &[store, "version 2"]);
    }

    damaged[4096..].iter_mut().for_each(|byte| *byte ^= 1);
    desk.write(store, &damaged);
    desk.fails(receive, &[store, "move it away"]);
    desk.fails("tpca fleet pictures", &[store]);
    assert!(desk.read(store)[4096..] == damaged[4096..]);
}
