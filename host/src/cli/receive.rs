//! `tpca receive`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::PARTS_MISSING;
use super::args::{missing, seconds};
use super::terminal::{complain, warn};
use crate::packets::gateway::{Broker, Event, Gateway, Options};

const EXAMPLES: &str = "\
Without --mqtt, each line of stdin is an event of ChirpStack 4 or The Things Stack, or a device's
name, a space, and one packet in hex or base64. Each picture goes to DIR/DEVICE/TIME.png, and gets
a line of JSON on stdout. What is still waiting is kept in DIR, and outlasts a restart.

Examples:
  tpca receive --models models/ -o pictures/ < feed.log
  tpca receive --models models/ -o pictures/ --mqtt mqtt://localhost --port 2";

/// Be the gateway for many cameras: packets from MQTT or stdin, pictures in a folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder with DEVICE.tpcm for each trained camera, and default.tpcm for the others, if any
    #[arg(long, value_name = "DIR")]
    models: PathBuf,
    /// Where the pictures and the gateway's state go
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Take only uplinks on this LoRaWAN port [default: all]
    #[arg(long, value_name = "FPORT", value_parser = clap::value_parser!(u8).range(1..))]
    port: Option<u8>,
    /// How long a picture waits for its next packet before it is written in part
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    #[arg(default_value_t = Options::default().timeout.as_secs_f64())]
    timeout: f64,
    /// Fill what is missing from the model, where it would be marked with stripes
    #[arg(long)]
    conceal: bool,
    /// The largest picture to take from a device with a built-in model
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: usize,
    #[command(flatten)]
    broker: BrokerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "MQTT")]
struct BrokerArgs {
    /// Take uplinks from this broker: mqtt://HOST[:PORT], or mqtts:// for TLS
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is the text of --help")]
    mqtt: Option<String>,
    /// The name to log in with
    #[arg(long, value_name = "NAME", requires = "mqtt")]
    user: Option<String>,
    /// A file whose first line is the password
    #[arg(long, value_name = "FILE", requires = "user")]
    password_file: Option<PathBuf>,
    /// The authorities to trust, in PEM [default: the system's]
    #[arg(long, value_name = "FILE", requires = "mqtt")]
    ca_file: Option<PathBuf>,
    /// The gateway's own certificate and private key, in one PEM file
    #[arg(long, value_name = "FILE", requires = "mqtt")]
    identity: Option<PathBuf>,
    /// Subscribe to this topic, in place of the servers' usual ones; may be repeated
    #[arg(long, value_name = "FILTER", requires = "mqtt")]
    topic: Vec<String>,
    /// Publish each picture to PREFIX/DEVICE/picture, and its JSON to PREFIX/DEVICE/json
    #[arg(long, value_name = "PREFIX", requires = "mqtt")]
    publish: Option<String>,
}

impl BrokerArgs {
    fn broker(self) -> Result<Option<Broker>> {
        let Self { mqtt, user, password_file, ca_file, identity, topic: topics, publish } = self;
        let read = |path: PathBuf| {
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
        };
        let text = password_file.map(read).transpose()?.unwrap_or_default();
        let login = user.map(|user| (user, text.lines().next().unwrap_or_default().into()));
        Ok(mqtt.map(|url| Broker { url, login, ca_file, identity, topics, publish }))
    }
}

fn timeout(text: &str) -> Result<f64> {
    let time = seconds(text)?;
    ensure!(!time.is_zero(), "a picture has to wait for some time");
    Ok(time.as_secs_f64())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (timeout, missing) = (Duration::from_secs_f64(args.timeout), missing(args.conceal));
    let options = Options { timeout, missing, max_pixels: args.max_pixels, port: args.port };
    let broker = args.broker.broker()?;
    let gateway = Gateway::new(&args.models, &args.output, options)?;
    for signal in [SIGINT, SIGTERM] {
        // A second signal ends a gateway that is stuck on its stdout.
        signal_hook::flag::register_conditional_default(signal, gateway.stop_flag())?;
        signal_hook::flag::register(signal, gateway.stop_flag())?;
    }
    let mut partial = 0_i64;
    let report = &mut |event| {
        match event {
            Event::Picture(record) => {
                partial = (partial - i64::from(record.replaces)).max(0);
                partial += i64::from(!record.arrival.whole);
                outln!("{}", serde_json::to_string(&record)?);
            }
            Event::Answer(answer) => outln!("{}", serde_json::to_string(&answer)?),
            Event::Refused(why) => warn(&why),
            Event::Failed(error) => complain(&error),
            Event::Connected if args.port.is_none() => {
                eprintln!("connected; without --port, other readings may be taken for pictures");
            }
            Event::Connected => eprintln!("connected"),
        }
        Ok(())
    };
    match &broker {
        Some(broker) => gateway.run_mqtt(broker, report)?,
        None => gateway.run(io::stdin(), report)?,
    }
    Ok(if partial > 0 && broker.is_none() { PARTS_MISSING.into() } else { ExitCode::SUCCESS })
}
