function text = getReport(failure, varargin)
  text = failure.message;
end
