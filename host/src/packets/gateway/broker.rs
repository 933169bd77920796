//! Where an MQTT broker is, and how to log in to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rumqttc::{MqttOptions, QoS, SubscribeFilter, Transport};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};

/// The uplinks of ChirpStack 4 and of The Things Stack. The latter's broker refuses the first.
const UPLINKS: [&str; 2] = ["application/+/device/+/event/up", "v3/+/devices/+/up"];
/// The most that MQTT allows. With a lower limit, a longer message could not be acknowledged, and
/// the broker would send it again for ever.
const MAX_PACKET_BYTES: usize = 256 << 20;

/// An MQTT broker, and what to do there.
#[derive(Clone, Default)]
pub struct Broker {
    /// `mqtt://HOST[:PORT]`, or `mqtts://HOST[:PORT]` for TLS.
    pub url: String,
    /// The user's name and password.
    pub login: Option<(String, String)>,
    /// A PEM file with the authorities to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// A PEM file with the gateway's own certificate and private key.
    pub identity: Option<PathBuf>,
    /// The topics to subscribe to. If there are none, they are both servers' usual ones.
    pub topics: Vec<String>,
    /// Has each picture published to `PREFIX/DEVICE/picture` as a PNG, and its record to
    /// `PREFIX/DEVICE/json`. Both are retained.
    pub publish: Option<String>,
}

impl Broker {
    pub(super) fn options(&self, identity: u64) -> Result<MqttOptions> {
        // The URL is not quoted here, since it may hold a password.
        ensure!(
            !self.url.contains('@'),
            "the broker's URL must not hold a login, which other users could read; give --user and \
             --password-file"
        );
        let (has_tls, address) = match self.url.split_once("://") {
            Some(("mqtt", address)) => (false, address.trim_end_matches('/')),
            Some(("mqtts", address)) => (true, address.trim_end_matches('/')),
            _ => (false, ""),
        };
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !address.ends_with(']') => (host, port.parse().ok()),
            _ => (address, Some(if has_tls { 8883 } else { 1883 })),
        };
        let Some(port) = port.filter(|_| !host.is_empty() && !host.contains(['/', '?', '#']))
        else {
            bail!("{:?} is not mqtt://HOST[:PORT] or mqtts://HOST[:PORT]", self.url);
        };
        let mut options = MqttOptions::new(format!("tpca{identity:016x}"), host, port);
        options.set_clean_session(false).set_manual_acks(true);
        options.set_max_packet_size(MAX_PACKET_BYTES, MAX_PACKET_BYTES);
        if let Some((user, password)) = &self.login {
            options.set_credentials(user, password);
        }
        if has_tls {
            options.set_transport(Transport::tls_with_config(self.tls()?.into()));
        } else {
            let has_files = self.ca_file.is_some() || self.identity.is_some();
            ensure!(!has_files, "certificates are for TLS, so the URL has to begin with mqtts://");
        }
        Ok(options)
    }

    fn tls(&self) -> Result<ClientConfig> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.ca_file {
            Some(path) => certificates(path)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        ensure!(!roots.is_empty(), "there is no authority to trust; name one with --ca-file");
        #[allow(deprecated, reason = "the other provider needs a long build of C code")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots);
        let Some(path) = &self.identity else { return Ok(builder.with_no_client_auth()) };
        let context = || format!("cannot use the private key in {}", path.display());
        let (chain, key) = (certificates(path)?, PrivateKeyDer::from_pem_file(path));
        builder.with_client_auth_cert(chain, key.with_context(context)?).with_context(context)
    }

    pub(super) fn filters(&self) -> Result<Vec<SubscribeFilter>> {
        let is_prefix = |prefix: &String| !prefix.is_empty() && rumqttc::valid_topic(prefix);
        ensure!(self.publish.iter().all(is_prefix), "a topic to publish to has no + or #");
        let usual = UPLINKS.map(String::from);
        let filter = |topic: &String| {
            ensure!(rumqttc::valid_filter(topic), "{topic:?} is not an MQTT topic filter");
            Ok(SubscribeFilter::new(topic.clone(), QoS::AtLeastOnce))
        };
        if self.topics.is_empty() { &usual[..] } else { &self.topics }.iter().map(filter).collect()
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    let all = all.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!all.is_empty(), "{} holds no certificate in PEM", path.display());
    Ok(all)
}
