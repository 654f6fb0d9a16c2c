//! From a manifest to finished work: [`Manifest`] → [`Plan`] of jobs, each a list of small units → [`run`].
//!
//! A unit's result is decided by its identity alone, so counts never depend on threads, order, machine, vector
//! width or interruptions.

mod campaign;
mod cursor;
mod device;
mod estimate;
mod failures;
mod forecast;
mod job;
mod kernels;
mod kind;
mod outside;
mod plan;
mod planner;
mod probe;
mod progress;
mod replay;
mod rotation;
mod runner;
mod select;
mod shard;
mod workload;

pub use crate::{
    manifest::file::Manifest,
    problem::{
        code_circuit::{CodeCircuit, CodeNoise, NoiseName},
        codes::{Code, CodeSpec},
        distance::DistanceBounds,
    },
};
pub use estimate::{Outlook, outlook};
pub use failures::{DecodedModel, FailingRow, RowFailures};
pub use kind::schemas;
pub use plan::{Options, Plan};
pub use replay::{FailedShot, FailureCause};
pub use runner::{run, unavailable};
pub use shard::Shard;
