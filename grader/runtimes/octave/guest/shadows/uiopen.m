function uiopen(varargin)
  evalin('caller', 'load(uigetfile());');
end
