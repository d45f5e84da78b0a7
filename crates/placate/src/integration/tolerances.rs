//! Every threshold of integration, by step, with its unit and its reason.
//!
//! *Nats* measure the log density. *Sds* are those of the Gaussian that currently stands for the density, and *log
//! units* those of [`Density::unbounded`](super::Density::unbounded). The prior of z is standard normal, so a length
//! in z is in prior sds. "Fitted constants" in `docs/method.md` says which values were tuned, and on what.

/// The most dimensions in which a few dozen points can show how the coordinates act together.
pub const FEW_DIMENSIONS: usize = 4;
/// The least curvature in z that is believed: half the prior's own.
pub const LEAST_CURVATURE: f64 = 0.5;
/// The error, in nats, that a point within the bulk may have. It is well under the surrogate's.
pub const BULK_TOLERANCE: f64 = 2e-3;
/// The mismatch of moments, in sds, between the weighted points and the cloud that is small enough.
pub const MISMATCH: f64 = 0.04;

pub mod search {
    /// Far more steps than any search that converges has needed.
    pub const MOST_STEPS: usize = 200;
    /// The log units that make a climb long. Ordinary ones start within a factor of a hundred of their mode.
    pub const LONG_CLIMB: f64 = 6.0;
    /// Two climbs that end within these nats have found one mode, and the later knows its curvature better.
    pub const SAME_HEIGHT: f64 = 1.0;
    /// The most long climbs in a row.
    pub const MOST_CLIMBS: usize = 4;
    /// The squared distance to the mode, in sds, that is near enough, since integration corrects for the rest.
    pub const NEAR: f64 = 0.1;
    /// The error that a point may have, as a share of the gain that the slope promises there.
    pub const RELATIVE_TOLERANCE: f64 = 3e-4;
    /// The step, in log units, over which the first Hessian is differenced: long enough to drown the gradient's noise.
    pub const HESSIAN_STEP: f64 = 0.2;
    /// The step in z over which the log scale is differenced.
    pub const SCALE_STEP: f64 = 1e-4;
    /// The least slope, in log units per unit of z, so that a parameter held at its bound is still damped.
    pub const LEAST_SCALE: f64 = 1e-2;
    /// The trust region's first radius, in log units.
    pub const FIRST_RADIUS: f64 = 1.0;
    /// Its largest, beyond which a warm start is no help.
    pub const LARGEST_RADIUS: f64 = 3.0;
    /// Its least, at which only rounding error is left to climb.
    pub const LEAST_RADIUS: f64 = 1e-6;
    /// A step is poor if it gains less than this share of what the quadratic promised.
    pub const POOR_GAIN: f64 = 0.1;
    /// The next radius, in lengths of a step that could not be computed.
    pub const AFTER_FAILURE: f64 = 0.3;
    /// The same, of a poor step.
    pub const AFTER_POOR_STEP: f64 = 0.4;
    /// The same, of a good step.
    pub const AFTER_GOOD_STEP: f64 = 2.0;
    /// The range of a step's curvature at its far end, over its mean curvature, in which a cubic is believed.
    pub const END_CURVATURE: (f64, f64) = (0.3, 3.0);
    /// Powell's damping: the least share of the assumed curvature that an update keeps, so that it stays definite.
    pub const KEPT_CURVATURE: f64 = 0.2;
    /// Levenberg's damping, in nats per squared log unit: its first value, and one at which every step is nil.
    pub const DAMPING: (f64, f64) = (0.01, 1e200);
    /// Its growth, which is slow so that a step uses most of its radius.
    pub const DAMPING_GROWTH: f64 = 1.5;
}

pub mod star {
    /// An arm's length in sds, per root of the dimension: a little beyond the shell where a Gaussian has its mass.
    pub const ARM: f64 = 1.15;
    /// Its range in sds, which reaches the ends of an interval but not the far tails.
    pub const ARM_RANGE: (f64, f64) = (1.7, 2.6);
    /// The range to which the measured curvature, over the assumed, is held.
    pub const MEASURED_RANGE: (f64, f64) = (0.02, 1e3);
    /// Outside this range of that ratio the arms were too short or long to measure it, and the star is laid again.
    pub const ACCEPTED_RANGE: (f64, f64) = (0.2, 8.0);
    /// A tip this many nats above the centre shows that the search stopped short.
    pub const HIGHER_TIP: f64 = 1.0;
    /// The most stars.
    pub const MOST_ATTEMPTS: usize = 4;
    /// The nats of error expected for each nat per sd by which a tip's gradient misses the quadratic.
    pub const ERROR_PER_MISFIT: f64 = 0.3;
    /// The factor by which the curvature may have been misjudged at no cost.
    pub const HARMLESS_RATIO: f64 = 1.5;
    /// The nats of error expected for each unit of that factor beyond it.
    pub const ERROR_PER_RATIO: f64 = 0.2;
}

pub mod explore {
    /// The surrogate's typical error at new points, in nats, that is small enough.
    pub const PREDICTION_ERROR: f64 = 0.1;
    /// The error of a marginal, in sds, for each nat by which that is exceeded.
    pub const SDS_PER_NAT: f64 = 0.5;
    /// The change in any coordinate's mean or sd over a round, in sds, that is small enough.
    pub const MOMENT_CHANGE: f64 = 0.025;
    /// One round's few points can all be predicted well by luck, so this share of the last error is kept.
    pub const ERROR_MEMORY: f64 = 0.5;
    /// The first rounds, whose errors are forgotten since they are those of a surrogate with few knots.
    pub const EARLY_ROUNDS: usize = 2;
    /// An error counts as this power of the density, so the tails count for more than their mass.
    pub const RELEVANCE_POWER: f64 = 2.0 / 3.0;
    /// A density cannot level off within this many log units of its mode, so a tail that ends there needs no visit.
    pub const SHORT_TAIL: f64 = 0.4;
    /// The most equations in the surrogate, which bounds its cost.
    pub const MOST_EQUATIONS: usize = 2400;
    /// The equations whose rounds take a few seconds.
    pub const COSTLY_EQUATIONS: f64 = 2300.0;
    /// The share of a few seconds that nobody notices. In few dimensions the surrogate, which is the more exact, may
    /// always take that long. In more, its final cloud alone does.
    pub const INSTANT: f64 = 0.04;
    /// The dimensions beyond which the surrogate of a loose density never passes its test.
    pub const MANY_DIMENSIONS: usize = 10;
    /// A density that has not settled in this many rounds is far from Gaussian, and its diagonals are searched too.
    pub const ROUNDS_BEFORE_DIAGONALS: usize = 6;
    /// The most rounds.
    pub const MOST_ROUNDS: usize = 30;
    /// Corrections that move the mode by this many sds fail the self-check, and never let the surrogate settle.
    pub const HOPELESS_SHIFT: f64 = 2.0;
    /// The most rounds in that case.
    pub const HOPELESS_ROUNDS: usize = 2;
    /// The fewest points in a round that tests the surrogate.
    pub const LEAST_BATCH: usize = 4;
    /// The points, for each dimension, in a round that makes up the number, and in an integral that needs no test.
    pub const ORDINARY_POINTS: usize = 8;
    /// The factor by which a coordinate whose sd is a log unit or more multiplies the fewest points.
    pub const LOOSE_FACTOR: f64 = 8.0;
    /// The most points, for each dimension, that looseness alone can ask for.
    pub const LOOSE_POINTS: usize = 32;
    /// The members of the cloud that steers the rounds, before doubling for each dimension, and the most doublings.
    pub const COARSE_CLOUD: (usize, usize) = (512, 4);
    /// The same for the final cloud.
    pub const FINE_CLOUD: (usize, usize) = (2048, 5);
    /// Values this many nats below the top, and one more for each dimension, are compressed.
    pub const COMPRESSED_DEPTH: f64 = 8.0;
    /// The nats below that over which the compression halves a slope.
    pub const COMPRESSION_SCALE: f64 = 4.0;
    /// The nats below it beyond which all values are alike, as are points that failed.
    pub const DEEPEST: f64 = 100.0;
    /// A point this many nats down, and one more for each dimension, stands for no mass, and may be wild.
    pub const DISCARDED_DEPTH: f64 = 11.0;
    /// The range of the factor by which one round may change a variance.
    pub const VARIANCE_CHANGE: (f64, f64) = (0.25, 9.0);
    /// The effective members, for each dimension, at which a cloud's moments are half believed.
    pub const HALF_BELIEVED: f64 = 5.0;
}

pub mod acquisition {
    /// The nats by which the density must have been seen to fall, on both sides of every coordinate.
    pub const TAIL_DEPTH: f64 = 7.0;
    /// The trials in each round of the random search for a tail's end.
    pub const TRIALS: usize = 64;
    /// Their spacing, in sds, in the first round, which runs along the axis.
    pub const AXIS_SPACING: f64 = 0.1;
    /// The radii, in sds, of the later rounds.
    pub const RADII: [f64; 6] = [0.6, 0.6, 0.4, 0.3, 0.2, 0.1];
    /// The sds of reach that a trial forfeits for each nat that it lies too deep.
    pub const DEPTH_PENALTY: f64 = 2.0;
    /// A tail's end has been seen if any knot is within this many sds of it.
    pub const SEEN_WITHIN: f64 = 0.5;
    /// It has too if a knot is within that many for each dimension, falls short of it by less than this many sds,
    pub const SEEN_SHORT_BY: f64 = 0.4;
    /// and is less than this many nats deeper.
    pub const SEEN_DEEPER_BY: f64 = 2.0;
    /// Two tails' ends are one if they are within this many sds.
    pub const SAME_END: f64 = 1.0;
    /// The candidates for filling a gap that come from the proposal, and those that come from around the knots.
    pub const CANDIDATES: usize = 1024;
    /// A gap is weighed by the density tempered by this, so that the tails get points too.
    pub const TEMPERATURE: f64 = 3.0;
}

pub mod surrogate {
    /// Allows for noise in the values and gradients, and keeps close knots from making the system singular.
    pub const NUGGET: f64 = 1e-4;
    /// The weight of the kernel's radial part beside each coordinate's, times the squared dimension. In few dimensions
    /// the points can resolve a bent ridge, which the coordinates' parts would mistake for a cliff; in many they cannot.
    pub const RADIAL_WEIGHT: f64 = 10.0;
    /// The prior leaves no mass this far from the mode in z, so a surrogate that rings cannot run away beyond it.
    pub const PRIOR_REACH: f64 = 7.0;
    /// The nats lost for each squared unit of z beyond that.
    pub const BEYOND_REACH: f64 = 10.0;
    /// The sds from the nearest knot, besides the root of the dimension, beyond which the spline is only a guess.
    pub const TRUSTED_GAP: f64 = 2.5;
    /// The nats by which the surrogate may exceed its highest knot, and those more for each dimension.
    pub const HEADROOM: (f64, f64) = (1.0, 0.2);
    /// The least eigenvalue of a frame, which keeps it invertible.
    pub const LEAST_EIGENVALUE: f64 = 1e-30;
    /// The least distance between knots, in sds, which keeps the kernel's derivatives finite.
    pub const LEAST_DISTANCE: f64 = 1e-12;
}

pub mod cloud {
    /// The logistic scale, in sds, of most of the proposal is a + b/dimension. At 0.55 its variance would be 1.
    pub const NARROW: (f64, f64) = (0.6, 0.4);
    /// The same for the rest. A wide proposal costs efficiency in each coordinate, so only a few can afford one.
    pub const WIDE: (f64, f64) = (0.7, 4.0);
    /// The share of the members that are wide, to reach the arms of a bent ridge.
    pub const WIDE_SHARE: f64 = 0.25;
    /// A member with less than this share of the largest weight is outside the cloud's range.
    pub const SLIGHT_WEIGHT: f64 = 1e-3;
}

pub mod weights {
    /// The mass that every point starts with, so that the tilt can raise one that no member is nearest to.
    pub const LEAST_MASS: f64 = 1e-6;
    /// The ridge penalty on the tilt: how loosely the moments are matched, where the points cannot match them all.
    pub const RIDGE: f64 = 1e-3;
    /// The weight of a standardised variance, which makes its mismatch one in the sd.
    pub const VARIANCE_WEIGHT: f64 = 0.5;
    /// That of a correlation, which matters less to any one marginal.
    pub const CORRELATION_WEIGHT: f64 = 0.2;
    /// That of the bounded functions of a coordinate.
    pub const SHAPE_WEIGHT: f64 = 0.5;
    /// The most steps of Newton's method.
    pub const MOST_STEPS: usize = 30;
    /// The most halvings of one step.
    pub const MOST_HALVINGS: i32 = 20;
    /// A smaller gain than this, in nats, is rounding error.
    pub const LEAST_GAIN: f64 = 1e-13;
}

pub mod importance {
    /// The fewest members of the first sample, for each dimension.
    pub const FEWEST_MEMBERS: usize = 8;
    /// An sd of the surrogate's errors, in nats, that could move no marginal enough to repay a larger sample.
    pub const SLIGHT_ERROR: f64 = 0.08;
    /// The members of that larger sample, which measure a shift to about 0.03 sd.
    pub const LARGER_SAMPLE: usize = 1500;
    /// The batches that it is taken in, which bounds memory.
    pub const BATCHES: usize = 6;
    /// How much more than z a skewed parameter moves, at the end of its interval.
    pub const SKEW_ALLOWANCE: f64 = 1.3;
}

pub mod modes {
    /// The share of the mass that a second mode must hold to matter.
    pub const LEAST_SHARE: f64 = 2e-3;
    /// A share too small to move any quantile, and not far above the least weights of its points.
    pub const NEGLIGIBLE_SHARE: f64 = 1e-4;
    /// A parameter whose sd is under this many log units is too well determined to have a second mode.
    pub const LOOSE_SD: f64 = 0.04;
    /// Where in z the prior's tails are tried.
    pub const PRIOR_TAILS: [f64; 2] = [-2.0, 2.0];
    /// A start within this distance in z of the first mode's range has been explored already.
    pub const EXPLORED_MARGIN: f64 = 0.7;
    /// The error, in nats, that a start may have, since it is only a hint.
    pub const START_TOLERANCE: f64 = 0.5;
    /// The nats below the first mode beyond which a start is not worth a climb.
    pub const HOPELESS_DEPTH: f64 = 25.0;
    /// A start belongs to the first mode if its slope leads back there by this share of the mean slope between them.
    pub const RETURNING_SLOPE: f64 = 0.5;
}

pub mod profile {
    /// The log units between its points. A smoother's degrees of freedom grow two- to fourfold over each.
    pub const STEP: f64 = 1.5;
    /// The parts in which that step is found.
    pub const PARTS: usize = 6;
    /// The most steps, which take a second-order walk from a line to ten thousand degrees of freedom.
    pub const MOST_STEPS: usize = 12;
    /// The error, in nats, that a point may have, since it is only a hint.
    pub const TOLERANCE: f64 = 0.5;
    /// The squared sds to the profile that are near enough, and the more for each nat below the top. The gain can be
    /// many times what a quadratic promises, since the noise may fall a long way.
    pub const NEAR: (f64, f64) = (4.0, 0.05);
    /// The nats by which a mode must be higher to take the lead, so that the same one found again does not.
    pub const LEAST_RISE: f64 = 1.0;
    /// The most valleys in a row, as between a trend and cycles of a year, a week and a day.
    pub const MOST_CROSSINGS: usize = 3;
}

pub mod warm_start {
    /// A coordinate is stretched until the best points span this much of z, since it is small changes in a
    /// coordinate that the data pin down that count.
    pub const LEAST_SPREAD: f64 = 0.2;
    /// The most that it is stretched by.
    pub const MOST_STRETCH: f64 = 100.0;
    /// Two neighbours are used for each dimension up to this, and two more.
    pub const MOST_DIMENSIONS: usize = 7;
    /// The variance of the cubic terms that kriging leaves out, where slope and curvature have variance 1.
    pub const CUBIC_VARIANCE: f64 = 0.3;
    /// The variance of a start's noise, over the squared distance to the nearest.
    pub const NOISE_VARIANCE: f64 = 3e-3;
    /// The factor by which kriging must cut the nearest start's squared error to repay a pass over several.
    pub const LEAST_GAIN: f64 = 2.0;
}

pub mod sampling {
    /// The points that a run usually takes.
    pub const USUAL_POINTS: f64 = 6000.0;
    /// The most points, as a multiple of those that take a few seconds.
    pub const BUDGET: usize = 12;
    /// The fewest of those with which that is any use.
    pub const LEAST_AFFORDABLE: usize = 330;
    /// The points after which a density that has not mixed is given up, however cheap they are.
    pub const MOST_POINTS: usize = 1_500_000;
    /// The most coordinates over all points, which bounds memory (about 1 GB).
    pub const MOST_COORDINATES: usize = 20_000_000;
    /// The error, in sds, at which an interpolant gives way to sampling, and at which sampling stops.
    pub const ERROR: f64 = 0.065;
    /// The standard errors that the worst of many statistics is off by.
    pub const WORST_OF_MANY: f64 = 2.6;
    /// The most that a quantile's error is taken to exceed a normal's. A tail that is longer is read on a log scale.
    pub const MOST_STRETCH: f64 = 2.2;
    /// The sds either side of a quantile over which the density there is measured.
    pub const WINDOW: f64 = 0.2;
    /// The groups of chains, each of which has one chain in each lane. More would each need their own warm-up.
    pub const GROUPS: usize = 2;
    /// The trajectories of each chain in the first frame, and in each that follows before there is a flow.
    pub const WARM_UP: (usize, [usize; 2]) = (3, [4, 7]);
    /// Those that tune the step to each flow.
    pub const TUNING: usize = 3;
    /// The most rows of draws, with one in each lane, that a transport is fitted to.
    pub const FITTED_ROWS: usize = 400;
    /// The fewest trajectories over all chains, and the fewest for each control variate.
    pub const FEWEST_TRAJECTORIES: (usize, usize) = (960, 4);
    /// A short run can miss a thin tail, and so misjudge its error. It makes this many trajectories if they take no time
    /// to speak of: up to one for so many of the points that take a few seconds.
    pub const SPARE_TRAJECTORIES: (usize, usize) = (4000, 180);
    /// The least and the most by which a run is lengthened.
    pub const GROWTH: (f64, f64) = (1.15, 2.0);
    /// The batches of each chain whose means give the standard errors.
    pub const BATCHES: usize = 8;
    /// The first step, in sds.
    pub const FIRST_STEP: f64 = 0.5;
    /// The longest, which still takes a trajectory through two points.
    pub const LONGEST_STEP: f64 = 1.0;
    /// The share of trajectories that tuning aims to accept.
    pub const ACCEPTANCE: f64 = 0.75;
    /// The range of the log of a trajectory's step over the tuned one. Short steps get into narrow places.
    pub const JITTER: std::ops::Range<f64> = -0.9..0.1;
    /// The length of a trajectory, in radians of a Gaussian's orbit. At π/2 its end is independent of its start.
    pub const DURATION: std::ops::Range<f64> = 1.2..2.6;
    /// The trajectories after which a density is taken to have long, thin arms, and the factor on their length from then on.
    pub const HARD: (usize, f64) = (8000, 2.0);
    /// Their length in tuning.
    pub const TUNING_DURATION: f64 = 1.6;
    /// The most steps of a trajectory.
    pub const MOST_STEPS: f64 = 40.0;
    /// The loss of energy, in nats, at which a trajectory has diverged.
    pub const DIVERGED: f64 = 30.0;
    /// The share of the mass that is taken to be lost for each share of the trajectories that meet a failed point.
    pub const MASS_PER_FAILURE: f64 = 0.2;
    /// The centres, in sds, of the smooth steps that make the control variates.
    pub const CENTRES: [f64; 6] = [-2.1, -1.26, -0.42, 0.42, 1.26, 2.1];
    /// Their steepest slope, for each sd.
    pub const SHARPNESS: f64 = 1.5;
    /// The ridge on their regression, as a share of each one's variance.
    pub const RIDGE: f64 = 1e-4;
    /// The points at which all else is computed: the fewest, those for each dimension, and as many as help.
    pub const MIXED: (usize, usize, usize) = (200, 16, 600);
    /// Beyond the fewest, they may be one in this many of those that take a few seconds.
    pub const MIXED_SHARE: usize = 100;
    /// The standard error, in sds, of a rough answer, which has half the fewest trajectories and no control variates.
    pub const ROUGH_ERROR: f64 = 0.1;
    /// A rough answer takes one in this many of them.
    pub const ROUGH_SHARE: usize = 3;
    /// The draws from the transport with which to bridge to the integral: the fewest, and those for each dimension.
    pub const BRIDGING: (usize, usize) = (600, 30);
}

pub mod flow {
    /// The squared standard errors by which a feature must matter. Few of some hundreds do so by chance.
    pub const CHANCE: f64 = 10.0;
    /// The share of its variance that a feature must have apart from those already taken.
    pub const COLLINEAR: f64 = 1e-3;
    /// A residual's size is b·log(r² + a × their mean). The floor steadies it, and b is over ½ to make up for that.
    pub const SIZE: (f64, f64) = (0.1, 0.7);
    /// The γ that gives a unit of skewness.
    pub const PER_SKEWNESS: f64 = 0.6;
    /// The largest γ. At 1 the map would fold.
    pub const MOST_SKEW: f64 = 0.7;
    /// The least sd, which keeps the map invertible if the chains have not moved.
    pub const LEAST_SD: f64 = 1e-12;
}

pub mod gap {
    /// The draws of each chain at which a proxy is first tested.
    pub const FIRST_GAPS: usize = 2;
    /// The sd of the gaps, in nats, beyond which closing them would take as many whole points as sampling does.
    pub const WIDEST: f64 = 0.45;
    /// One that moves no marginal.
    pub const NEGLIGIBLE: f64 = 0.01;
    /// The sds from its mean beyond which a coordinate's trend is not followed.
    pub const REACH: f64 = 3.0;
    /// The sds by which a marginal moves for each nat of error in a trend.
    pub const SDS_PER_NAT: f64 = 1.2;
    /// A standard error, in sds, that adds little to the chains'.
    pub const SLIGHT_ERROR: f64 = 0.008;
    /// The most further points.
    pub const MOST_GAPS: usize = 5000;
}

pub mod bridge {
    /// The nats either side of the mean log ratio within which the log evidence is sought.
    pub const BRACKET: f64 = 1e3;
    /// The nats to which it is found, and the share of its size below which rounding allows no better.
    pub const TOLERANCE: (f64, f64) = (1e-6, 1e-12);
}
