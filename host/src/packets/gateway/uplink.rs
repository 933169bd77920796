//! Reading a message: a line of `DEVICE PAYLOAD`, or a network server's event in JSON.
//!
//! The events are ChirpStack 4's `integration.UplinkEvent` and The Things Stack's `ApplicationUp`.
//! Both are Protocol Buffers in JSON, which may leave out a field that is zero or empty.

use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::packets::input::{content, from_base64, quoted, spellings};
use crate::packets::sorter::Micros;

/// The size of the longest message. An event lists every radio gateway that heard the uplink.
pub(super) const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_NAME_BYTES: usize = 128;

/// One line of a feed, or one MQTT message.
#[derive(Clone, Debug, Default)]
pub struct Message {
    /// `DEVICE PAYLOAD`, or an event of ChirpStack 4 or The Things Stack.
    pub bytes: Vec<u8>,
    /// The MQTT topic that it came on, if any.
    pub topic: Option<String>,
}

/// What a device sent.
pub(super) struct Uplink {
    /// It is safe as the name of a file.
    pub device: String,
    /// Another name that its model's file may have.
    pub alias: Option<String>,
    /// The bytes that the payload may be, with the likeliest first. None if it is empty.
    pub spellings: Vec<Vec<u8>>,
    pub network: Option<Network>,
}

/// What a network server says of an uplink.
pub(super) struct Network {
    pub frame: u32,
    pub time: Option<Micros>,
    pub route: Route,
}

/// The way back to a device.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Route {
    server: Server,
    /// The uplink's port, which the downlink takes too.
    pub port: u8,
    /// Where the server takes the device's downlinks.
    pub topic: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Server {
    ChirpStack,
    ThingsStack,
}

impl Route {
    /// The message that has the server send a payload to the device.
    pub fn downlink(&self, device: &str, base64: &str) -> Value {
        match self.server {
            Server::ChirpStack => {
                json!({ "devEui": device, "confirmed": false, "fPort": self.port, "data": base64 })
            }
            Server::ThingsStack => json!({
                "downlinks": [{ "f_port": self.port, "frm_payload": base64, "priority": "NORMAL" }]
            }),
        }
    }
}

/// The fields of either server's event that matter here.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "deviceInfo")]
    device_info: Option<DeviceInfo>,
    time: Option<String>,
    #[serde(rename = "fCnt")]
    f_cnt: Option<u32>,
    #[serde(rename = "fPort")]
    f_port: Option<u8>,
    data: Option<String>,

    end_device_ids: Option<DeviceIds>,
    received_at: Option<String>,
    uplink_message: Option<UplinkMessage>,
    /// The Things Stack's Storage Integration wraps each event in this.
    result: Option<Box<Self>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeviceInfo {
    dev_eui: String,
    #[serde(default)]
    application_id: String,
}

#[derive(Deserialize)]
struct DeviceIds {
    device_id: String,
    dev_eui: Option<String>,
    #[serde(default)]
    application_ids: ApplicationIds,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ApplicationIds {
    application_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UplinkMessage {
    f_cnt: u32,
    f_port: u8,
    frm_payload: Option<String>,
    received_at: Option<String>,
    network_ids: NetworkIds,
}

#[derive(Default, Deserialize)]
struct NetworkIds {
    tenant_id: Option<String>,
}

impl Message {
    /// The uplink in the message. There is none in a blank line, a comment or another kind of event.
    pub(super) fn uplink(&self) -> Result<Option<Uplink>> {
        ensure!(self.bytes.len() <= MAX_MESSAGE_BYTES, "it has over {MAX_MESSAGE_BYTES} bytes");
        let text = String::from_utf8_lossy(&self.bytes);
        let uplink = match content(&text) {
            None => return Ok(None),
            Some(json) if json.starts_with('{') => {
                let event: Event = serde_json::from_str(json).context("it is not a sound event")?;
                event.uplink(self.topic.as_deref())?
            }
            Some(_) if self.topic.is_some() => {
                bail!("it is not JSON; for ChirpStack, set json=true under [integration.mqtt]")
            }
            Some(line) => {
                let fields = line.split_once(char::is_whitespace);
                let (device, payload) =
                    fields.with_context(|| format!("{} is not DEVICE PAYLOAD", quoted(line)))?;
                let spellings = spellings(payload).with_context(|| quoted(device))?;
                Some(Uplink { device: device.into(), alias: None, spellings, network: None })
            }
        };
        uplink.map(|uplink| check_name(&uplink.device).map(|()| uplink)).transpose()
    }
}

impl Event {
    fn uplink(self, topic: Option<&str>) -> Result<Option<Uplink>> {
        // The uplink's own topic is the better guide, since a server may be set to add a prefix.
        let beside = |up, down| Some(format!("{}{down}", topic?.strip_suffix(up)?));
        if let Some(event) = self.result {
            event.uplink(topic)
        } else if let Some(DeviceInfo { dev_eui, application_id }) = self.device_info {
            if self.data.is_none() && self.f_port.is_none() && self.f_cnt.is_none() {
                return Ok(None);
            }
            let usual = format!("application/{application_id}/device/{dev_eui}/command/down");
            let topic = beside("/event/up", "/command/down").unwrap_or(usual);
            let route = Route { server: Server::ChirpStack, port: self.f_port.unwrap_or(0), topic };
            let network =
                Network { frame: self.f_cnt.unwrap_or(0), time: parse_time(self.time)?, route };
            Uplink::of_event(dev_eui, None, self.data, network).map(Some)
        } else if let Some(DeviceIds { device_id, dev_eui, application_ids }) = self.end_device_ids
        {
            let Some(up) = self.uplink_message else { return Ok(None) };
            let tenant = up.network_ids.tenant_id.map_or_else(String::new, |id| format!("@{id}"));
            let application = application_ids.application_id;
            let usual = format!("v3/{application}{tenant}/devices/{device_id}/down/push");
            let topic = beside("/up", "/down/push").unwrap_or(usual);
            let route = Route { server: Server::ThingsStack, port: up.f_port, topic };
            let network = Network {
                frame: up.f_cnt,
                time: parse_time(up.received_at.or(self.received_at))?,
                route,
            };
            Uplink::of_event(device_id, dev_eui, up.frm_payload, network).map(Some)
        } else {
            bail!("it has neither ChirpStack 4's deviceInfo nor The Things Stack's end_device_ids")
        }
    }
}

impl Uplink {
    fn of_event(
        device: String,
        alias: Option<String>,
        base64: Option<String>,
        network: Network,
    ) -> Result<Self> {
        let payload = base64.filter(|text| !text.is_empty()).map(|text| from_base64(&text));
        let spellings = Vec::from_iter(payload.transpose().with_context(|| quoted(&device))?);
        Ok(Self { device, alias, spellings, network: Some(network) })
    }
}

/// A time before 1970 comes from a clock that was never set, and counts as none.
fn parse_time(text: Option<String>) -> Result<Option<Micros>> {
    let Some(text) = text else { return Ok(None) };
    let time: Option<jiff::Timestamp> = text.parse().ok();
    let time = time.with_context(|| format!("{} is not an RFC 3339 time", quoted(&text)))?;
    Ok(time.as_microsecond().try_into().ok().filter(|&time| time > 0))
}

/// Fails unless `name` can only be that of a file in the folder that it is joined to.
pub(super) fn check_name(name: &str) -> Result<()> {
    let is_plain = Path::new(name).components().eq([Component::Normal(name.as_ref())])
        && !name.starts_with('.')
        && !name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\'));
    ensure!(
        is_plain && name.len() <= MAX_NAME_BYTES,
        "{} is not a device's name, which has at most {MAX_NAME_BYTES} bytes, no slash and no dot \
         in front",
        quoted(name)
    );
    Ok(())
}
