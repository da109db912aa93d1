// Intervals for a share, {reviews, total}. pipeline/answers/intervals.py explains them; a test holds both equal.
"use strict";

const Z_95 = 1.959964;
const Z_999 = 3.290527;

const valueOfShare = (share) => (share.total ? share.reviews / share.total : 0);

function interval(share, z = Z_95) {
  if (!share.total) return [0, 1];
  const centre = share.reviews + (z * z) / 2;
  const reach = z * Math.sqrt(share.reviews * (1 - valueOfShare(share)) + (z * z) / 4);
  const scale = share.total + z * z;
  return [Math.max(0, (centre - reach) / scale), Math.min(1, (centre + reach) / scale)];
}

function differenceInterval(first, second, z = Z_95) {
  const [[firstLow, firstHigh], [secondLow, secondHigh]] = [interval(first, z), interval(second, z)];
  const [one, other] = [valueOfShare(first), valueOfShare(second)];
  return [
    one - other - Math.hypot(one - firstLow, secondHigh - other),
    one - other + Math.hypot(firstHigh - one, other - secondLow),
  ];
}

function judge(first, second) {
  for (const [z, sureness] of [
    [Z_999, "clearly"],
    [Z_95, "probably"],
  ]) {
    const [low, high] = differenceInterval(first, second, z);
    if (low > 0 || high < 0) return `${sureness} ${low > 0 ? "more" : "fewer"}`;
  }
  return "no clear difference";
}
