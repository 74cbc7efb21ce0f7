//! The key `tunnel`.

use super::Form;
use serde::Deserialize;
use serde::de::IgnoredAny;
use sinckit_wire::TunnelSetup;

/// `none`, a kind, or the keys of a setup's `tunnel`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Form<IgnoredAny, TunnelSetup>")]
pub(crate) struct Tunnel(pub Option<TunnelSetup>);

impl TryFrom<Form<IgnoredAny, TunnelSetup>> for Tunnel {
    type Error = String;

    fn try_from(form: Form<IgnoredAny, TunnelSetup>) -> Result<Self, String> {
        match form {
            Form::One(name) if name.is("none") => Ok(Self(None)),
            Form::One(name) => {
                let mut tunnel = TunnelSetup::default();
                tunnel.kind = name.text.parse()?;
                Ok(Self(Some(tunnel)))
            }
            Form::Map(tunnel) => Ok(Self(Some(tunnel))),
            Form::List(_) => Err("expected one tunnel, like `nsh`; `headers` can nest them".into()),
        }
    }
}
