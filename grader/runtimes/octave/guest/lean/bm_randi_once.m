function r = bm_randi_once(bounds)
  % Adding 2^52 and taking it away leaves a number alone only if it is a whole double, and calls no function.
  if bounds + 4503599627370496 - 4503599627370496 == bounds
    count = numel(bounds);
    if count == 1 && bounds >= 1 && bounds <= 1e6
      r = ceil(bounds * rand);
      return
    elseif count == 2
      below = bounds(1) - 1;
      count = bounds(2) - below;
      if count >= 1 && count <= 1e6
        r = below + ceil(count * rand);
        return
      end
    end
  end
  r = bm_randi(bounds);
end
