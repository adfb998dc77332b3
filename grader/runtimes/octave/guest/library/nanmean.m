function y = nanmean(varargin)
  y = bm_reduce('mean', varargin{:}, 'omitnan');
end
