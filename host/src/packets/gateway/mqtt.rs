//! Running a gateway on an MQTT broker: uplinks in, and answers and pictures out.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use rumqttc::{
    Client, ConnectReturnCode, Connection, ConnectionError, Outgoing, Packet, QoS, SubscribeFilter,
    SubscribeReasonCode, TlsError,
};

use super::feed::{BACKLOG, Input, PAUSES, is_news};
use super::uplink::MAX_MESSAGE_BYTES;
use super::{Answer, Broker, Event, Gateway, Message};

/// Room for an acknowledgement of every message that can be in flight, and for what they lead to.
const MAX_REQUESTS: usize = 1 << 18;
/// How long the last answers may take to go out.
const FAREWELL: Duration = Duration::from_secs(2);

/// The client of the present connection. It is `None` once the gateway has stopped.
type Current = Arc<Mutex<Option<Client>>>;

impl Gateway {
    /// Takes the broker's messages until the [`Self::stop_flag`] is set, and sends it the answers.
    ///
    /// The session outlasts a restart, and a message is acknowledged only once it is stored. A lost
    /// connection is made again. It fails if the broker refuses the login or every topic, or if
    /// its certificate is not trusted, before there has been a subscription.
    pub fn run_mqtt(
        self,
        broker: &Broker,
        report: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let (options, topics) = (broker.options(self.store.identity)?, broker.filters()?);
        let (client, connection) = Client::new(options, MAX_REQUESTS);
        let current = Arc::new(Mutex::new(Some(client)));
        let ((sender, inputs), (ended, has_ended)) = (mpsc::sync_channel(BACKLOG), mpsc::channel());
        let link = Link { url: broker.url.clone(), topics, current: current.clone(), sender };
        thread::spawn(move || {
            link.keep_up(connection);
            ended.send(())
        });

        // A picture that is older than its device's latest must not be retained in its place.
        let mut latest = HashMap::<String, u64>::new();
        let outcome = self.serve(inputs, &mut |event| {
            let publish = |topic: String, retain, payload: Vec<u8>| {
                let client = lock(&current).clone().context("the gateway has stopped")?;
                let sent = client.try_publish(&topic, QoS::AtLeastOnce, retain, payload);
                sent.map_err(|_| anyhow!("cannot publish to {topic:?}"))
            };
            let published = match (&event, &broker.publish) {
                (Event::Answer(Answer { topic: Some(topic), message: Some(message), .. }), _) => {
                    publish(topic.clone(), false, message.to_string().into())
                }
                (Event::Picture(record), Some(prefix))
                    if latest.get(&record.device).is_none_or(|&time| time <= record.time) =>
                {
                    latest.insert(record.device.clone(), record.time);
                    let topic = |leaf| format!("{prefix}/{}/{leaf}", record.device);
                    let png = fs::read(&record.picture).with_context(|| record.picture.clone());
                    png.and_then(|png| publish(topic("picture"), true, png)).and(publish(
                        topic("json"),
                        true,
                        serde_json::to_vec(record)?,
                    ))
                }
                _ => Ok(()),
            };
            report(event)?;
            published.or_else(|error| report(Event::Refused(error)))
        });
        if lock(&current).take().is_some_and(|client| client.try_disconnect().is_ok()) {
            _ = has_ended.recv_timeout(FAREWELL);
        }
        outcome
    }
}

fn lock(current: &Current) -> MutexGuard<'_, Option<Client>> {
    current.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The thread that holds the connection.
struct Link {
    url: String,
    topics: Vec<SubscribeFilter>,
    current: Current,
    sender: SyncSender<Input>,
}

impl Link {
    fn keep_up(&self, mut connection: Connection) {
        let (mut pause, mut said, mut has_worked) = (PAUSES[0], String::new(), false);
        loop {
            let mut is_subscribed = false;
            let Err(error) = self.converse(&mut connection, &mut is_subscribed) else { return };
            if is_subscribed {
                (pause, said, has_worked) = (PAUSES[0], String::new(), true);
            }
            let is_fatal = !has_worked && error.downcast_ref().is_none_or(is_refusal);
            // The client's errors repeat their causes in their own text.
            let error = anyhow!("the broker {}: {error}", self.url);
            if is_fatal {
                return drop(self.sender.send(Input::End(Err(error))));
            } else if is_news(&mut said, &error) {
                _ = self.sender.send(Input::Event(Event::Failed(error)));
            }
            // A new client has no acknowledgements queued, which the broker could now take to be
            // for other messages.
            let client;
            (client, connection) =
                Client::new(connection.eventloop.mqtt_options.clone(), MAX_REQUESTS);
            match &mut *lock(&self.current) {
                Some(current) => *current = client,
                None => return,
            }
            thread::sleep(pause);
            pause = (2 * pause).min(PAUSES[1]);
        }
    }

    /// Runs one connection until it fails, or until the gateway has stopped.
    fn converse(&self, connection: &mut Connection, is_subscribed: &mut bool) -> Result<()> {
        let Some(client) = lock(&self.current).clone() else { return Ok(()) };
        connection.eventloop.network_options.set_tcp_nodelay(true);
        for event in connection.iter() {
            let input = match event? {
                rumqttc::Event::Incoming(Packet::ConnAck(_)) => {
                    client.try_subscribe_many(self.topics.clone())?;
                    continue;
                }
                rumqttc::Event::Incoming(Packet::SubAck(ack)) => {
                    let is_refused = |code: &_| *code == SubscribeReasonCode::Failure;
                    ensure!(!ack.return_codes.iter().all(is_refused), "it refuses every topic");
                    *is_subscribed = true;
                    Input::Event(Event::Connected)
                }
                rumqttc::Event::Incoming(Packet::Publish(mut publish)) => {
                    let payload = std::mem::take(&mut publish.payload);
                    let bytes = payload[..payload.len().min(MAX_MESSAGE_BYTES + 1)].to_vec();
                    let (topic, client) = (Some(publish.topic.clone()), client.clone());
                    // If the connection has gone, the broker sends the message again.
                    let receipt = Box::new(move || _ = client.try_ack(&publish));
                    Input::Message(Message { bytes, topic }, receipt)
                }
                rumqttc::Event::Outgoing(Outgoing::Disconnect) => break,
                _ => continue,
            };
            _ = self.sender.send(input);
        }
        Ok(())
    }
}

/// Whether an error comes of the settings, so that trying again will not help.
fn is_refusal(error: &ConnectionError) -> bool {
    match error {
        ConnectionError::ConnectionRefused(code) => *code != ConnectReturnCode::ServiceUnavailable,
        ConnectionError::Tls(TlsError::Io(error)) => error.kind() == ErrorKind::InvalidData,
        ConnectionError::Tls(_) => true,
        _ => false,
    }
}
