//! Every threshold of inference, by step, with its unit and its reason.
//!
//! *Sds* are posterior sds, and *nats* measure log densities and divergences. A likelihood's *smoothness* is the
//! distance in η over which it departs from a quadratic. "Fitted constants" in `docs/method.md` says which values
//! were tuned, and on what. The residual at which sweeps stop is a [rule](crate::rules), since a saved fit keeps it.

/// The error, in sds, that a reliable answer must not exceed.
pub const ACCURACY: f64 = 0.1;
/// Stands for the log of a density of zero where a finite number is needed.
pub const LN_ZERO: f64 = -1e300;

pub mod check {
    /// The constants below give a typical error. This many times that is seldom exceeded, and is what is reported.
    pub const ALLOWANCE: f64 = 1.4;
    /// The sds of error for each unit of mass near points that failed, as if it all lay five sds out.
    pub const PER_FAILED_MASS: f64 = 5.0;
    /// The most sds that one unsettled point counts for, since its residual may be astronomical.
    pub const MOST_UNSETTLED: f64 = 10.0;
    /// The sds of error for each unit of a target's squared skewness.
    pub const PER_SKEWNESS: f64 = 0.08;
    /// The same, of its squared cross skewness.
    pub const PER_CROSS_SKEWNESS: f64 = 0.2;
    /// The same, of the error in its cross skewness.
    pub const PER_SKEWNESS_ERROR: f64 = 0.2;
    /// The same, of the gap between a tilted density's kurtosis and its lognormal's. Cornish and Fisher give 0.034.
    pub const PER_KURTOSIS: f64 = 0.04;
    /// The sds of error that fractional propagation is taken to have, since nothing measures it.
    pub const FRACTIONAL: f64 = 1.0;
    /// The share of the evidence correction's effect that is left as error, and the more for each unit of squared
    /// cross skewness.
    pub const BIAS_LEFT: (f64, f64) = (0.1, 0.5);
}

pub mod large {
    /// The rows beyond which passes over them are the main cost.
    pub const ROWS: usize = 20_000;
    /// The points that must be affordable for a few more to cost nothing: each then takes under a millisecond.
    pub const CHEAP_POINTS: usize = 5000;
    /// A correction to the evidence, in nats, whose changes with θ are too small to repay the probes.
    pub const SLIGHT_CORRECTION: f64 = 0.3;
    /// A cross skewness at which the terms that follow that correction are slighter still.
    pub const SLIGHT_CROSS_SKEWNESS: f64 = 0.1;
    /// The Gaussian rows beyond which a pass over them costs more than watching a few targets.
    pub const ROWLESS_ROWS: usize = 2000;
    /// The least work of that pass, over a factorisation's, that repays factorising some points twice.
    pub const LEAST_ROW_SHARE: f64 = 1.0;
    /// Besides the extreme ones, the fitted rows that are watched, which vary in the most ways, and the targets of
    /// each other kind.
    pub const WATCHED: (usize, usize) = (160, 24);
    /// The nats of rounding error in the sufficient statistics' evidence beyond which the rows are used after all.
    pub const MOST_ROUNDING: f64 = 1e-6;
}

pub mod evidence {
    /// The log units by which the leading mode may move before the cross skewness is found again.
    pub const SAME_MODE: f64 = 1.0;
    /// The points whose sites are kept for later ones to start from, and the fewest.
    pub const REMEMBERED: (usize, usize) = (24, 3);
    /// The targets, over all those points, that are always worth keeping (40 MB), and the most.
    pub const REMEMBERED_TARGETS: [usize; 2] = [1_000_000, 8_000_000];
    /// The time, in nominal nanoseconds, that integration may spend on testing itself.
    pub const AFFORDABLE: f64 = 5e9;
    /// The nominal nanoseconds of one operation of a factorisation.
    pub const PER_FLOP: f64 = 0.1;
    /// The same, for an entry of the factor or the design, over a whole evaluation.
    pub const PER_ENTRY: f64 = 20.0;
    /// The same, for an entry of the factor when the sites are frozen and points go in lockstep.
    pub const PER_PROXY_ENTRY: f64 = 2.0;
    /// The entries that one hyperparameter then costs as much as.
    pub const ENTRIES_PER_HYPER: usize = 250;
    /// The sds between the 16 values of a family's hyperparameter at which frozen sites are scaled to suit it.
    pub const DISPERSION_KNOTS: f64 = 0.7;
    /// The most entries of such a factor, which each thread holds for every lane (250 MB).
    pub const LARGEST_PROXY: usize = 4_000_000;
    /// The entries that one row's likelihood costs as much as.
    pub const ENTRIES_PER_ROW: usize = 20;
}

pub mod propagation {
    /// Far more sweeps than any point that settles has needed.
    pub const MOST_SWEEPS: usize = 80;
    /// A tolerance, in nats, so loose that the answer is only a hint.
    pub const ROUGH_TOLERANCE: f64 = 0.3;
    /// The sweeps that are then worth making.
    pub const ROUGH_SWEEPS: usize = 8;
    /// The share of their usual tolerance to which sweeps settle before they are corrected.
    pub const TIGHTER: f64 = 0.01;
    /// A warm start is abandoned if a tilted mean is this many sds from its marginal's, where the rule is poor.
    pub const WARM_REACH: f64 = 2.0;
    /// A relative change in the family's hyperparameters that the first sweep absorbs.
    pub const SLIGHT_CHANGE: f64 = 0.01;
    /// Steps are damped if a sweep leaves more than this share of the residual.
    pub const SLOW_PROGRESS: f64 = 0.7;
    /// The factor by which they are then shortened, and their least length.
    pub const DAMPING: (f64, f64) = (0.7, 0.2);
    /// The power of each likelihood in fractional propagation. A cavity is then proper up to a leverage of 1/that.
    pub const FRACTION: f64 = 0.3;
    /// The leverage beyond which a cavity is improper, which allows for rounding.
    pub const IMPROPER: f64 = 1.0 + 1e-4;
    /// The factor by which a step shrinks while it leaves H indefinite, and the most tries.
    pub const SHRINKING: (f64, i32) = (0.3, 10);
}

pub mod exact_fit {
    /// The prior sds from its median at which it is the data, and not the prior, that took the noise away.
    pub const FAR_IN_THE_TAIL: f64 = 3.0;
    /// A parameter is the noise if, at this many times its z,
    pub const FARTHER: f64 = 1.5;
    /// the likelihood's peak is this many times as sharp. Overdispersion is not, since counts have noise of their own.
    pub const SHARPER: f64 = 4.0;
    /// A residual of this share of the largest linear predictor is rounding error.
    pub const ROUNDING: f64 = 1e-12;
    /// One of this share of the noise's sd is nil too, since at a true mode the two are alike.
    pub const NIL: f64 = 1e-3;
}

pub mod valleys {
    /// The step in z that shows which entries of Q an sd governs.
    pub const STEP: f64 = 1e-3;
    /// A term that uses this share of its degrees of freedom has too few left to hide a pattern in.
    pub const SATURATED: f64 = 0.25;
    /// The nats that a valley may be deep, and the more for each degree of freedom, which costs about one to free.
    pub const DEPTH: (f64, f64) = (25.0, 1.0);
    /// The sds by which neighbouring residuals must agree, in a large model.
    pub const PATTERNED: f64 = 3.0;
}

pub mod secondary {
    /// The most rows that stand for all in judging the likelihood's shape.
    pub const TRIED_ROWS: usize = 64;
    /// Where, from each one's peak, in units of its smoothness.
    pub const TRIED_OFFSETS: [f64; 6] = [-8.0, -4.0, -2.0, 2.0, 4.0, 8.0];
    /// An upward curvature of under this share of the peak's is rounding error.
    pub const FLAT: f64 = 1e-4;
    /// A node with a smaller share of outliers among its rows cannot gain by fitting them.
    pub const OUTLYING_SHARE: f64 = 0.2;
    /// The most outliers that one node is moved to.
    pub const TRIED_OUTLIERS: usize = 8;
    /// A mode within this many sds is part of the tilted density, and shows in its kurtosis.
    pub const NEAR: f64 = 3.0;
    /// A cavity with under this share of the marginal's precision is too flat to have a mean.
    pub const LEAST_CAVITY: f64 = 1e-6;
    /// A mode whose log odds are lower than this has no mass at any likely θ,
    pub const NEGLIGIBLE_LN_ODDS: f64 = -8.0;
    /// and is ignored unless it is far enough to cause this error, in sds.
    pub const NEGLIGIBLE_ERROR: f64 = 0.005;
    /// The most sds that one point's modes count for.
    pub const MOST_ERROR: f64 = 10.0;
}

pub mod newton {
    /// Far more steps than any search that converges has needed.
    pub const MOST_STEPS: usize = 300;
    /// The halvings after which a step is within rounding error of nothing.
    pub const MOST_HALVINGS: usize = 40;
    /// The share of the likelihood's smoothness within which the mode is near enough for sweeps to take over.
    pub const NEAR: f64 = 0.2;
    /// The steps after which a gain of under these nats ends the search.
    pub const STALLED: (usize, f64) = (20, 1e-3);
    /// An outlier this many times the smoothness from its peak is gross.
    pub const FAR: f64 = 20.0;
    /// A site says nothing of its likelihood more than this many times the smoothness away.
    pub const SITE_REACH: f64 = 2.0;
}

pub mod tilt {
    /// The least sd of a marginal over the smoothness. Below it the likelihood's curvature is lost in rounding.
    pub const NARROWEST: f64 = 1e-4;
    /// The least sd under a quadratic likelihood, which only keeps divisions finite.
    pub const NARROWEST_QUADRATIC: f64 = 1e-100;
    /// The least tilted variance over the marginal's. A rule that is far off centre sees all the mass at one node.
    pub const LEAST_VARIANCE: f64 = 0.05;
    /// The leverage that a flat site is taken to have, which keeps a division finite.
    pub const LEAST_LEVERAGE: f64 = 1e-12;
    /// A node with less weight than this may have no finite likelihood or slope, and is left out.
    pub const LEAST_WEIGHT: f64 = 1e-300;
}

pub mod coupling {
    /// The rows that estimate the correction to the evidence.
    pub const PROBES: usize = 32;
    /// The first coefficients, whose cross skewness is always exact since the local rule ignores dense nodes.
    pub const EXACT_COEFFICIENTS: usize = 64;
    /// The rows, and the effects, on which the local rule is tested.
    pub const TESTED: usize = 16;
    /// An error in a skewness that moves no quantile by more than 0.01 sd.
    pub const NEGLIGIBLE: f64 = 0.03;
    /// The multiplications, each on a vector, that are worth spending to remove this error from the skewness.
    pub const BUDGET: (f64, f64) = (2e9, 0.3);
    /// A smaller variance of a node is that of a constant.
    pub const LEAST_NODE_VARIANCE: f64 = 1e-100;
    /// The same for a target, whose variance must have a finite power of 3/2.
    pub const LEAST_VARIANCE: f64 = 1e-200;
}

pub mod local {
    /// How readily rows are clustered.
    #[derive(Clone, Copy)]
    pub struct Grain {
        /// The ΓᵢΓⱼρ² at which two rows are linked. At 0.04 they would leave an sd out by 1%.
        pub linked: f64,
        /// The most variance, to first order, that a cluster's importance weights may have.
        pub most_load: f64,
        /// The most sets of close rows in a cluster.
        pub most_parts: usize,
    }

    /// The multiplications, each on a vector, that corrections may take: a minute or two. They grow as the square of a model's size.
    pub const BUDGET: f64 = 4e10;
    /// The first keeps samples small. The second takes in the whole of a small model.
    pub const FINE: Grain = Grain { linked: 0.04, most_load: 2.0, most_parts: 16 };
    pub const COARSE: Grain = Grain { linked: 0.004, most_load: 5.0, most_parts: 40 };
    /// The ρ² at which any row joins a skewed one, and that at which it needs no solve of its own.
    pub const CLOSE: f64 = 0.5;
    pub const SAME: f64 = 0.8;
    /// A row that is more skewed than this is a cluster even if it has no link.
    pub const SKEWED_ALONE: f64 = 0.5;
    /// The most directions of a cluster.
    pub const MOST_DIRECTIONS: usize = 32;
    /// A direction with this share of the first one's variance changes the terms for pairs of rows by a few percent.
    pub const SLIGHT_DIRECTION: f64 = 0.005;
    /// The weight of a row that has no skewness, which keeps divisions finite.
    pub const LEAST_WEIGHT: f64 = 1e-9;
    /// Rows within this share of the worst are tied, so that rounding does not choose among them.
    pub const TIED: f64 = 0.999;
    /// The logistic scale of the proposal is a + b/directions. At 0.55 its variance would be 1.
    pub const PROPOSAL: (f64, f64) = (0.57, 0.4);
    /// A cluster's fewest members, the fewest that place a quantile, and the most. All are powers of two.
    pub const FEWEST_MEMBERS: usize = 256;
    pub const SHAPE_MEMBERS: usize = 1024;
    pub const MOST_MEMBERS: usize = 32_768;
    /// The members after which one that still has too few is sampled again about their mean.
    pub const PILOT_MEMBERS: usize = 2048;
    /// The standard error, in sds, at which a cluster has enough.
    pub const SAMPLING_ERROR: f64 = 0.015;
    /// The least share of the error of as many independent members that quasi-random ones are taken to have.
    pub const LEAST_ERROR: f64 = 0.25;
    /// A slope, in nats per sd, that only a member with no weight can have. It is dropped, lest it overflow.
    pub const STEEPEST: f64 = 1e50;
    /// The share of a target's variance at which a cluster can change its shape, and that at which it decides it.
    pub const NEAR: f64 = 0.004;
    pub const DOMINANT: f64 = 0.5;
    /// A gap between a target's kurtosis and its lognormal's that moves an interval's end by 0.02 sd.
    pub const IRREGULAR: f64 = 0.3;
    /// The least share of its variance that a target keeps.
    pub const LEAST_VARIANCE: f64 = 0.05;
    /// The ridge on the surface's regression, which lets it have more terms than points.
    pub const RIDGE: f64 = 1e-3;
    /// The sds at which the surface turns from quadratic to linear.
    pub const BEND: f64 = 3.0;
    /// The anchors beyond the surface's number of terms, which show its misfit, and how much wider than the cloud they lie.
    pub const SPARE_ANCHORS: usize = 3;
    pub const ANCHOR_SPREAD: f64 = 1.25;
    /// The most dimensions in which the surface has a term for each pair of them.
    pub const PAIRED_DIMENSIONS: usize = 3;
    /// The fast method's integral is kept if the surface has a smaller sd over it than this, in nats, since that integral
    /// did not know its correction's gradient,
    pub const SLIGHT_SURFACE: f64 = 0.3;
    /// and if the two corrections differ by a smaller sd than this.
    pub const SLIGHT_GAP: f64 = 0.035;
    /// The sds by which a new integral may lie from the anchors, and the most integrals.
    pub const NEAR_SHIFT: f64 = 0.7;
    pub const MOST_ROUNDS: usize = 4;
    /// The draws that measure the clusters' interplay at first and if it seems large, and the standard errors at which it is believed.
    pub const INTERPLAY_DRAWS: [usize; 2] = [384, 3072];
    pub const STANDS_OUT: f64 = 3.3;
    /// The sums that threads share out. It is fixed, so that results do not depend on their number.
    pub const PARTS: usize = 4;
    /// The members, over all rows and anchors, that take too little time to be worth sparing.
    pub const CHEAP_MEMBERS: usize = 8_000_000;
    /// The sds of error for each share of a variance that the clusters' interplay adds.
    pub const PER_INTERPLAY: f64 = 1.5;
    /// The same for each unit of skewness that a cluster has no direction for.
    pub const PER_SHORTFALL: f64 = 0.1;
    /// The same for each standard error of a sample, and of one that ran out of members, whose weights have a heavy tail.
    pub const PER_SAMPLING_ERROR: [f64; 2] = [2.0, 3.5];
    /// The same for each unit of kurtosis that is not allowed for.
    pub const PER_GAP: f64 = 0.04;
    /// The same for each nat by which the surface misses its anchors.
    pub const PER_MISFIT: f64 = 0.3;
}

pub mod quadrature {
    /// The most fixed effects and hyperparameters together.
    pub const MOST_DIMENSIONS: usize = 18;
    /// The most at which it is quicker than local corrections, and so is tried before them.
    pub const QUICK_DIMENSIONS: usize = 8;
    /// The sds of a fixed node that count as one unit, so that it is on the scale of z.
    pub const UNIT: f64 = 3.0;
    /// The targets, over all points, that integration may spend on testing itself.
    pub const AFFORDABLE_TARGETS: usize = 500_000;
    /// The targets, over all components of the mixture, that are always affordable, and the most.
    pub const MIXED_TARGETS: (usize, usize) = (200_000, 4_000_000);
    /// The usual range of the number of components.
    pub const COMPONENTS: (usize, usize) = (96, 1024);
    /// Their fewest, which are enough to match a covariance in the most dimensions.
    pub const FEWEST_COMPONENTS: usize = 2 * MOST_DIMENSIONS + 4;
    /// Components whose sd is under this share of the mixture's are spikes that so few cannot smooth over.
    pub const SPIKE: f64 = 0.25;
    /// The most times that a grid is placed.
    pub const MOST_PASSES: usize = 12;
    /// A grid suits a density whose mean is within one scale of its centre, and whose sd is in this range of scales.
    pub const SUITED_SD: std::ops::Range<f64> = 0.7..1.3;
    /// A mean this many scales from the centre may be cut off by the grid's edge, and look narrower than it is.
    pub const NEAR_EDGE: f64 = 4.0;
    /// The least share of its scale that a grid otherwise keeps, since a density between two nodes looks like a spike.
    pub const LEAST_SHRINKAGE: f64 = 0.3;
    /// The scales that the rule reaches on each side.
    pub const RULE_REACH: f64 = 8.0;
    /// The most that a scale may be over the distance to be resolved, at which the rule has its most nodes.
    pub const MOST_ROUGHNESS: f64 = 32.0;
    /// The most rows of one group at whose peaks a mode is looked for.
    pub const TRIED_ROWS: usize = 8;
    /// The nats below a group's highest mode at which another has no mass.
    pub const MODE_DEPTH: f64 = 11.0;
    /// How far a mode has mass, in units of the likelihood's smoothness.
    pub const MODE_REACH: f64 = 12.0;
    /// The same, in prior sds.
    pub const PRIOR_REACH: f64 = 6.0;
    /// A single mode is no wider than this many times the narrowest that its rows could make.
    pub const USUAL_WIDTH: f64 = 2.0;
    /// The distance to be resolved, in sds of that narrowest mode. The rule's steps are two thirds of it.
    pub const RESOLUTION: f64 = 1.5;
    /// The z of the family's shape to which its ridge with the noise's sd is traced, on either side.
    pub const SHEAR_REACH: f64 = 6.0;
    /// The straight pieces that it is traced in, which are short enough that their corners do not show.
    pub const SHEAR_KNOTS: usize = 240;
    /// A gap between an effect's kurtosis and its lognormal's that moves an interval's end by 0.02 sd.
    pub const IRREGULAR: f64 = 0.3;
    /// The sds from the mean within which Cantelli's inequality puts the ends of any 95% interval.
    pub const CANTELLI: f64 = 6.3;
    /// The values at which such an effect's cdf is tabulated.
    pub const CDF_VALUES: usize = 256;
    /// The members of the sample whose grids are held at once.
    pub const CDF_BATCH: usize = 8;
    /// The nats from the central node's weight within which weights, and their moments, stay finite.
    pub const LN_WEIGHT_RANGE: f64 = 600.0;
    /// The least variance on a grid, in squared scales, which keeps divisions finite.
    pub const LEAST_VARIANCE: f64 = 1e-12;
}

pub mod mcmc {
    /// Enough for R-hat, and fixed so that no result depends on the threads.
    pub const CHAINS: usize = 4;
    /// The multiplications, roughly, after which sampling stops however it has mixed. Counting work and not time
    /// keeps results reproducible.
    pub const BUDGET: f64 = 1.5e12;
    /// The multiplications of one draw for each operation of a factorisation, which runs on vectors.
    pub const PER_FLOP: f64 = 3.0 / 8.0;
    /// The same for each entry of the factor or the design.
    pub const PER_ENTRY: f64 = 60.0;
    /// The entries that one row's likelihood costs as much as.
    pub const ENTRIES_PER_ROW: usize = 5;
    /// The draws that are made whatever they cost.
    pub const FEWEST_DRAWS: f64 = 600.0;
    /// The most draws for each effective one that is wanted.
    pub const MOST_PER_EFFECTIVE: f64 = 60.0;
    /// The same in the first run, which is enough for chains that mix well.
    pub const FIRST_PER_EFFECTIVE: f64 = 1.5;
    /// The share of the draws that is usually effective.
    pub const USUAL_EFFICIENCY: f64 = 0.4;
    /// The standard error of a median, in sds, from one effective draw: √(π/2).
    pub const MEDIAN_ERROR: f64 = 1.25;
    /// The standard errors by which the worst of many targets is out.
    pub const WORST_OF_MANY: f64 = 4.0;
    /// The fewest steps of a chain in any run.
    pub const FEWEST_STEPS: usize = 50;
    /// The steps that show what a draw costs.
    pub const TRIAL_STEPS: usize = 4;
    /// The factor within which a forecast must be right.
    pub const FORECAST_FACTOR: f64 = 3.0;
    /// The forecasts in each run.
    pub const FORECASTS: usize = 8;
    /// The targets, nodes and proposals on which the closing work is timed.
    pub const REHEARSED: usize = 8;
    /// The transitions between a kept draw and a new one, after which the two are usually nearly independent.
    pub const FURTHER_STEPS: usize = 2;
    /// The runs of warm-up, each of which refits the ellipse.
    pub const WARM_UPS: usize = 2;
    /// The first run is this many times as long as each of them.
    pub const RUN_PER_WARM_UP: usize = 6;
    /// A later run aims at this multiple of the effective draws that are wanted, so as to be the last.
    pub const OVERSHOOT: f64 = 1.1;
    /// The range of its length, over all the steps so far.
    pub const RUN_RANGE: (f64, f64) = (0.25, 3.0);
    /// The R-hat under which sampling may stop.
    pub const MIXED: f64 = 1.01;
    /// The most values of x that are kept, over all draws (1.6 GB).
    pub const MEMORY: usize = 200_000_000;
    /// The most draws that are kept, in first runs.
    pub const KEPT_RUNS: usize = 4;
    /// The most targets, over all points, whose sites are kept for preconditioning.
    pub const ATLAS_TARGETS: usize = MEMORY / 8;
    /// The steps in which a chain of x alone settles, and the draws that it then makes at once.
    pub const SETTLING_STEPS: usize = 30;
    pub const DRAWS_PER_WALK: usize = 32;
    /// The sd of the first noise. A full-sized draw from the approximation can lie far behind a likelihood's wall.
    pub const FIRST_NOISE: f64 = 0.3;
    /// The coordinates of z for each slice step of a draw.
    pub const COORDINATES_PER_STEP: usize = 3;
    /// The fast fit's share in what the ellipse is fitted to, which keeps it from collapsing.
    pub const FAST_SHARE: f64 = 0.15;
    /// The targets, and the first coefficients, whose mixing is watched.
    pub const WATCHED: usize = 24;
    /// The most jumps between modes in one draw, which cost about as much as its trajectory.
    pub const JUMPS: usize = 24;
    /// The share of them that are tried.
    pub const REFLECTED_SHARE: f64 = 0.8;
    /// A draw that takes more passes over the rows than this counts as several against the limits.
    pub const USUAL_PASSES: f64 = 100.0;
    /// The share of the wanted effective draws below which the Monte Carlo error is too large to rely on.
    pub const ENOUGH: f64 = 0.2;
    /// Sampling stops if, at its present rate, its limit would give under this share of even those.
    pub const HOPELESS: f64 = 0.5;
    /// The posterior draws for each draw of the proposal in bridge sampling.
    pub const DRAWS_PER_PROPOSAL: usize = 3;
}

pub mod nuts {
    /// A full tree of these steps turns a normal by a little over a quarter of its period, which leaves the next draw
    /// and its square nearly independent of the last.
    pub const STEP: f64 = 0.42;
    /// The depth of that tree.
    pub const MOST_DOUBLINGS: u64 = 3;
    /// The error in energy, in nats, beyond which a step is halved.
    pub const MOST_ERROR: f64 = 1.0;
    /// The most halvings, after which the trajectory has diverged.
    pub const MOST_HALVINGS: u64 = 10;
}

pub mod ellipse {
    /// The degrees of freedom of its Student t, whose tails must be heavier than the posterior's.
    pub const DEGREES: f64 = 6.0;
    /// Its least variance, which keeps it invertible.
    pub const LEAST_VARIANCE: f64 = 1e-20;
    /// The arc, in radians, at which a slice is only the current point.
    pub const LEAST_ARC: f64 = 1e-9;
}

pub mod warp {
    /// The distance between knots, in sds of the normal.
    pub const SPACING: f64 = 0.25;
    /// The knots on each side of the median that are quantiles. They reach three sds, as far as the draws do.
    pub const QUANTILES: usize = 12;
    /// The knots on each side in all.
    pub const KNOTS: usize = 20;
    /// The least slope, as a share of the central two sds' width, since draws that repeat make quantiles coincide.
    pub const LEAST_SLOPE: f64 = 0.15;
    /// The least that this width is taken to be, in z.
    pub const LEAST_WIDTH: f64 = 1e-9;
}
