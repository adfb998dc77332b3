function [counts, centres] = bm_hist(varargin)
  [heights, places] = hist(varargin{:});
  if nargout
    counts = heights;
    centres = places;
  else
    bm_graphics('bar', places, heights);
  end
end
