function colours = parula(count)
  if ~nargin
    count = 256;
  end
  colours = viridis(count);
end
